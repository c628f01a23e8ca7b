/* The client's side of the control socket. Each call blocks. */
#pragma once

#include <glib.h>
#include <json.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/*
 * Sends `request`, with the file `file_fd` unless that is -1. Reading the result gives up after
 * `seconds` of silence, or never if that is 0.
 */
FILE *asking_send(const char *path, const char *request, int file_fd, int seconds, GError **error);
/* NULL if no whole line comes. */
char *asking_read_line(FILE *stream);
/* That line as JSON, or NULL. */
json_object *asking_read_answer(FILE *stream);
