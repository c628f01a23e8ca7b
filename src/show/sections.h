/* The readers of what stands at the top level of a file. */
#pragma once

#include "show/keys.h"

void settings_set_defaults(Loader *loader);

void read_hours(Loader *loader);

/* Each fills in the show from the loader's catalog. */
void read_pools(Loader *loader);
void read_scenes(Loader *loader);
/* Once every formula has been resolved. */
void prize_reach_find(Loader *loader);

/* The index of the sound with a name, or of the one that is added for a path; else -1. */
int sound_for_music(Loader *loader, const Node *node);
void read_sounds(Loader *loader);
