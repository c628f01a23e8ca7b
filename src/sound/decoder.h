/* Reads a sound file of any rate and number of channels in the one format that is mixed. */
#pragma once

#include <stdbool.h>

#include "base/sound_frame.h"

typedef struct SoundDecoder SoundDecoder;

/* With `loop`, the end runs into the beginning for ever. Errors begin with the path. */
SoundDecoder *sound_decoder_new(const char *path, bool loop, GError **error);
void sound_decoder_free(SoundDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SoundDecoder, sound_decoder_free)

/* Of one pass, as far as the file's header tells. */
double sound_decoder_seconds(const SoundDecoder *decoder);
/* Returns fewer than `count` only at the end. */
int sound_decoder_read(SoundDecoder *decoder, SoundFrame *frames, int count);
