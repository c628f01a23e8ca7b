/* Reads a sound file of any rate and number of channels in the one format that is mixed. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define SOUND_RATE_HZ 48000

typedef struct {
    int16_t left, right;
} SoundFrame;

typedef struct Decoder Decoder;

/* With `loop`, the end runs into the beginning for ever. Errors begin with the path. */
Decoder *decoder_new(const char *path, bool loop, GError **error);
void decoder_free(Decoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decoder, decoder_free)

/* Of one pass, as far as the file's header tells. */
double decoder_seconds(const Decoder *decoder);
/* Returns fewer than `count` only at the end. */
int decoder_read(Decoder *decoder, SoundFrame *frames, int count);

/* Rounds, and clips to what a sample holds. */
int16_t sound_sample_from(float value);
