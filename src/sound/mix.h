/* Adds up the sounds that are playing. Knows no device and no clock, but may wait for the disk. */
#pragma once

#include "sound/sound.h"
#include "video/soundtrack.h"

#define MIX_BLOCK_FRAMES 480 /* 10 ms */
#define MIX_EFFECTS 32       /* at once; one more cuts off the oldest */

typedef struct Mix Mix;

Mix *mix_new(void);
void mix_free(Mix *mix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mix, mix_free)

void mix_play(Mix *mix, Sound *effect);
/* Loops `music`, which may be NULL. The same again runs on; another fades the old one out. */
void mix_set_music(Mix *mix, Sound *music);
/* For the next block only, which will begin to be heard at that monotonic time. Borrows them. */
void mix_add_soundtracks(Mix *mix, const Soundtracks *tracks, int64_t heard_usec);
/* At once, music too. */
void mix_stop(Mix *mix);
bool mix_is_silent(const Mix *mix);

/* The next block. Where it would clip, it is turned down instead. */
void mix_render(Mix *mix, float volume, SoundFrame block[MIX_BLOCK_FRAMES]);
