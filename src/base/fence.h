/* Keeps a process, and the helpers that it starts, to the files of one show. */
#pragma once

#include <stdbool.h>

#define FENCE_REASON "is outside the show's folder; add the file to the show"

/*
 * From now on only the working folder may be read, and where its link `borrowed` leads. Call it
 * before any thread starts.
 */
void fence_raise(const char *borrowed);
/* Always true where no fence has been raised. */
bool fence_allows(const char *path);

/* Whether `path` is `folder` or inside it. Both are absolute, with no links, "." or "..". */
bool path_is_within(const char *path, const char *folder);
