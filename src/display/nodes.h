#pragma once

#include <glib.h>

/* The paths under `root` that match a shell pattern, in order. */
GStrv nodes_find(const char *root, const char *pattern);

/* Opens a device to read and write. Returns -1 with an error that says what to do about it. */
int nodes_open(const char *path, GError **error);
