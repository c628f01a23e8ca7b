/* A file's sound in the one format that is mixed, each frame where its time stamp puts it. */
#pragma once

#include "base/sound_frame.h"
#include "video/helper/track.h"
#include "video/messages.h"

typedef struct Samples Samples;

/* Errors begin with the path. */
Samples *samples_open(const char *path, GError **error);
void samples_free(Samples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Samples, samples_free)

/* `frames` comes silent. Returns fewer than were ordered at the end. Fastest in order. */
int samples_read(Samples *samples, SoundOrder order, SoundFrame *frames);
