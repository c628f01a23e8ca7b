/* The shows that have been live: one file each in a folder, numbered from 1. */
#pragma once

#include "editor/blobs.h"

/* Does nothing if `tree` is empty or the same as the newest. `who` may be NULL. */
bool history_add(const char *folder, Tree *tree, const char *who, const char *note, GError **error);
Tree *history_read(const char *folder, int number, GError **error);
/* number, time, who, note and revision of each, newest first. */
json_object *history_list(const char *folder);
/* Drops the oldest that are past the limits, and adds the ids that the rest need to a set. */
void history_trim(const char *folder, const char *blobs, GHashTable *wanted);
