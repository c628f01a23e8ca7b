/*
 * A video's sound, on its way from the thread that decodes it to the one that mixes. It follows the
 * picture's clock, however the sound card's differs. Any thread may call these.
 */
#pragma once

#include <stdbool.h>

#include "base/sound_frame.h"

#define SOUNDTRACK_CHUNK_FRAMES (SOUND_RATE_HZ / 4)
#define MAX_SOUNDTRACKS 8

typedef struct Soundtrack Soundtrack;

/* Those that are playing. The first NULL ends them. */
typedef struct {
    Soundtrack *tracks[MAX_SOUNDTRACKS + 1];
} Soundtracks;

Soundtrack *soundtrack_new(float volume);
void soundtrack_unref(Soundtrack *track);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Soundtrack, soundtrack_unref)
/* `to` holds a reference on each. */
void soundtracks_assign(Soundtracks *to, const Soundtracks *from);

/* Whether it has room for a chunk, and from where. The picture has got at least to `time_usec`. */
bool soundtrack_lacks(Soundtrack *track, int64_t time_usec, int64_t *position);
void soundtrack_put(Soundtrack *track, const SoundFrame *frames, int count);

/* The monotonic time at which the picture was, or would have been, at its start. */
void soundtrack_set_origin(Soundtrack *track, int64_t origin_usec);
/* Adds the `count` frames that will begin to be heard at the monotonic time `heard_usec`. */
void soundtrack_add(Soundtrack *track, int64_t heard_usec, float sum[][2], int count);
