/* Plays a show's effects and music. A silent show costs no thread and no device. */
#pragma once

#include <json.h>

#include "sound/sound_bank.h"
#include "video/soundtrack.h"

typedef struct SoundPlayer SoundPlayer;

/* Never fails: a broken device costs only the sound, and the status says so. */
SoundPlayer *sound_player_new(void);
void sound_player_free(SoundPlayer *player);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SoundPlayer, sound_player_free)

/* Takes a reference of its own. */
void sound_player_set_bank(SoundPlayer *player, SoundBank *bank);
void sound_player_set_muted(SoundPlayer *player, bool muted);
/* From 0 to 1, on top of the show's own. */
void sound_player_set_volume(SoundPlayer *player, float share);
/* The picture has just come up on this connector. Sound goes there too, unless the show names a
 * device. */
void sound_player_note_screen(SoundPlayer *player, const char *connector);
/* Each takes an index in Show.sounds; -1 is no music. */
void sound_player_play(SoundPlayer *player, int sound);
void sound_player_set_music(SoundPlayer *player, int sound);
/* Cheap when they are the same again. */
void sound_player_set_soundtracks(SoundPlayer *player, const Soundtracks *tracks);

json_object *sound_player_describe(SoundPlayer *player);
