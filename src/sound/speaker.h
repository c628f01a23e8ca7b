/*
 * Plays sounds on a thread of its own, so no call here waits for a device or a disk. A device that
 * is missing or goes away is tried again for as long as there is something to play.
 */
#pragma once

#include "sound/sound.h"

typedef struct Speaker Speaker;

/* Starts switched off. */
Speaker *speaker_new(void);
void speaker_free(Speaker *speaker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Speaker, speaker_free)

/* An ALSA name. NULL switches off: the device is closed, and only the music is remembered. */
void speaker_set_device(Speaker *speaker, const char *device, float volume);
void speaker_play(Speaker *speaker, Sound *effect);
/* Loops `music`, which may be NULL. The same again runs on. */
void speaker_set_music(Speaker *speaker, Sound *music);

/* Why the device cannot be used, for g_free; or NULL. */
char *speaker_trouble(Speaker *speaker);
