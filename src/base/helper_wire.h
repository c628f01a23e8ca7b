/* What goes over a helper's socket: two sizes, a GVariant, and then any bulk data. */
#pragma once

#include "base/helper.h"

/* Name, megabytes, seconds and arguments. */
#define WIRE_REQUEST "(siiv)"
/* An error, or else the value. */
#define WIRE_REPLY "(ayv)"

/* Spoils `data`. On failure errno is EAGAIN if the socket's time ran out. */
bool wire_send(int fd, GVariant *value, void *data, size_t data_size);
/* Finish `message` even on failure. */
bool wire_receive(int fd, const char *type, HelperReply *message);
