/*
 * Plays sounds on a thread of its own, so no call here waits for a device or a disk. A device that
 * is missing or goes away is tried again for as long as there is something to play.
 */
#pragma once

#include "sound/sound.h"
#include "video/soundtrack.h"

typedef struct Speaker Speaker;

/* Starts switched off. */
Speaker *speaker_new(void);
void speaker_free(Speaker *speaker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Speaker, speaker_free)

/* In place of an ALSA name: the screen's own speakers if it has any, or else ALSA's default. */
#define SPEAKER_AUTOMATIC "auto"

/* An ALSA name. NULL switches off: the device is closed, and only the music is remembered. */
void speaker_set_device(Speaker *speaker, const char *device, float volume);
/*
 * The picture has just come up on this connector, such as "HDMI-A-2". HDMI sound is timed by the
 * picture's mode, so the device is opened afresh.
 */
void speaker_note_screen(Speaker *speaker, const char *connector);
void speaker_play(Speaker *speaker, Sound *effect);
/* Loops `music`, which may be NULL. The same again runs on. */
void speaker_set_music(Speaker *speaker, Sound *music);
void speaker_set_soundtracks(Speaker *speaker, const Soundtracks *tracks);

/* The ALSA name of the device that is open, for g_free; or NULL. */
char *speaker_open_device(Speaker *speaker);
/* Why the device cannot be used, for g_free; or NULL. */
char *speaker_trouble(Speaker *speaker);
