/* Names of files as a Mac, Windows or a camera writes them: composed or not, in either case. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The path as the disk spells it. It is unchanged if it exists, or if no one file is meant. */
char *file_name_find(const char *path);

/* Whether a name fits a shell pattern. Letter case counts, except in the extension. */
bool file_name_matches(const char *pattern, const char *name);

/* In any case. `endings` are in lower case with no dot, and end with NULL. */
bool file_name_has_ending(const char *name, const char *const *endings);
bool file_name_is_video(const char *name);
