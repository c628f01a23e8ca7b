/* A picture whose path is a formula, and so is known only as the show plays. */
#pragma once

#include "show/keys.h"

/* Whether a `file` is such a formula. Braces in the name of a file that exists are not. */
bool live_file_is_meant(const Node *node);
/* `size` is 0 where it was not given. */
Sprite *live_file_sprite(Loader *loader, const Node *node, const Sprite *model);
/* Once every formula is resolved: finds the files that tables name for each such sprite. */
void live_files_finish(Loader *loader, const char *show_folder);

/* The path for what a sprite's formula gives. Any thread. */
char *live_file_find(const Sprite *sprite, const char *written);
