/* Makes sine tones as sound files, and measures them in what was played. */
#pragma once

#include <sndfile.h>

#include "../support/support.h"
#include "sound/sound.h"

#define TONE_WAV (SF_FORMAT_WAV | SF_FORMAT_PCM_16)
#define TONE_OGG (SF_FORMAT_OGG | SF_FORMAT_VORBIS)
#define TONE_MP3 (SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III)

typedef struct {
    int format, rate_hz, channels;
    double seconds;
    double hz, level; /* in the first channel */
    double second_hz; /* in the second, if not 0; the others are silent */
} Tone;

/* Returns the path of a new scratch file. */
const char *tone_write(Tone tone);
Sound *tone_load(Tone tone);

/* The level of `hz` on one side, where 1 is full scale. */
double tone_level(const SoundFrame *frames, int count, bool right, double hz);

/* An ALSA device that writes what it is given to `path`. */
const char *tone_file_device(const char *path);
/* Waits until that file holds `count` frames after any leading silence, and returns them. */
SoundFrame *tone_listen(const char *path, int count);

#define assert_near(value, expected, tolerance)                                                    \
    assert_float_equal((float)(value), (float)(expected), (float)(tolerance))
