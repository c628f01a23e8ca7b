/* The one format that is mixed. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdint.h>

#define SOUND_RATE_HZ 48000

typedef struct {
    int16_t left, right;
} SoundFrame;

static inline int64_t sound_frames_in(int64_t usec)
{
    return usec * (SOUND_RATE_HZ / 1000) / 1000;
}

/* Rounds, and clips to what a sample holds. */
static inline int16_t sound_sample_from(float value)
{
    /* A file of floats may hold anything. */
    return isnan(value) ? 0 : (int16_t)lrintf(CLAMP(value, (float)INT16_MIN, (float)INT16_MAX));
}
