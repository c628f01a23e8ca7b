/* Writing large files without crowding out the show that is playing from the same disk. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "editor/refusal.h"

/* Sets `error` from errno, and returns false. */
bool disk_fail(const char *path, GError **error);

/*
 * Appends to a file of `*size` bytes. What is written goes to the disk a little at a time and then
 * leaves the cache, so there is never a flood to write, and the show's own files stay in memory.
 */
bool disk_append(int fd, int64_t *size, const void *data, size_t length);

typedef bool ChunkHandler(void *data, const void *chunk, size_t length, GError **error);
bool disk_read_chunks(const char *path, ChunkHandler *handler, void *data, GError **error);

/* `to` must not exist. */
bool disk_copy(const char *from, const char *to, mode_t mode, GError **error);
/* With all that is in it. Follows no link. */
void disk_remove(const char *path);
/* Removes the folders above `path` that are empty, up to `top`, which stays. */
void disk_prune(const char *top, const char *path);
/* Refuses if `bytes` more would leave the disk too full for the kiosk's own records. */
bool disk_check_room(const char *folder, int64_t bytes, GError **error);
