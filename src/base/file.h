#pragma once

#include <glib.h>
#include <stdint.h>

/*
 * Reads a whole regular file; a folder, a FIFO or a file past `max_bytes` is refused at once. A NUL
 * follows the data, outside its size. Errors begin with the path.
 */
GBytes *file_read(const char *path, size_t max_bytes, GError **error);
/*
 * As file_read, but only what is touched is read, and no NUL follows. For helpers alone: touching a
 * file that has since been cut short kills the process.
 */
GBytes *file_map(const char *path, size_t max_bytes, GError **error);

/* A number that changes whenever the file is written or replaced; 0 if there is no such file. */
uint64_t file_version(const char *path);

/* The path of one of our own programs that is not for users to start. */
char *file_find_program(const char *name);
/* The path of a folder that we ship, such as "templates". */
char *file_find_data(const char *name);
