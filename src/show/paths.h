/* The files that a show names. Each path is relative to the file in which it is written. */
#pragma once

#include "show/loader.h"

/* Adds a file or folder to Show.files. Returns the show's own copy of the path. */
const char *paths_note(Loader *loader, const char *path);

/* The names in a folder, sorted. It is read once, so many patterns over it stay quick. */
const GPtrArray *paths_list(Loader *loader, const char *folder);

/* A path that was written at `origin`, as the disk spells it if there is such a file. */
char *paths_resolve(Origin origin, const char *written);

/* The path in a string node, or NULL after reporting that there is no such file. */
const char *paths_find(Loader *loader, const Node *node);

/* Adds the file that a string node names, or all that match its pattern, 2 before 10. */
bool paths_expand(Loader *loader, const Node *node, GPtrArray *paths);

/* Whether a word that is not a known name was meant as a file. */
bool paths_is_meant(const Node *node);
