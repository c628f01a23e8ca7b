/* The control socket's file: who may open it, and who owns the name. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Listener Listener;

/*
 * Only root, our user and our group can connect. A socket left by a dead daemon is replaced; if a
 * live one has it, that is an error and sets `taken`.
 */
Listener *listener_new(const char *path, bool *taken, GError **error);
/* Removes the file, unless it has become another's. */
void listener_free(Listener *listener);

/* Non-blocking. */
int listener_fd(const Listener *listener);
