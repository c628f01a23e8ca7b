/* Turns a world's events into effects and music. A silent show costs no thread and no device. */
#pragma once

#include "backstage/backstage.h"

typedef struct Jukebox Jukebox;

/* One that is not `audible` plays nothing. */
Jukebox *jukebox_new(bool audible);
void jukebox_free(Jukebox *jukebox);

void jukebox_set_bank(Jukebox *jukebox, SoundBank *bank);
void jukebox_set_muted(Jukebox *jukebox, bool muted);
/* Each takes an index in Show.sounds; -1 is no music. */
void jukebox_play(Jukebox *jukebox, int sound);
void jukebox_set_music(Jukebox *jukebox, int sound);

json_object *jukebox_describe(Jukebox *jukebox);
