#pragma once

#include <glib.h>

/*
 * Reads a whole regular file; a folder, a FIFO or a file past `max_bytes` is refused at once. A NUL
 * follows the data, outside its size. Errors begin with the path.
 */
GBytes *file_read(const char *path, size_t max_bytes, GError **error);
