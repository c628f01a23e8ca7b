/* Sound files, as decoded by the helper diorama-sound. Errors begin with the path. */
#pragma once

#include "base/helper.h"
#include "base/sound_frame.h"

Helper *sound_helper_new(void);

/* Checks a file. `frames` gets all of it, unless there are more than `max_frames`: then none. */
bool sound_helper_load(Helper *helper, const char *path, int max_frames, SoundFrame **frames,
                       int *count, GError **error);

/*
 * A file that is read as it plays. If the file is overwritten or the helper dies, one that loops
 * begins again, and any other ends.
 */
typedef struct SoundStream SoundStream;

/* Borrows `helper`. */
SoundStream *sound_stream_new(Helper *helper, const char *path, bool loop);
void sound_stream_free(SoundStream *stream);

/* Returns fewer than `count` at the end, or with an error, after which it may be tried again. */
int sound_stream_read(SoundStream *stream, SoundFrame *frames, int count, GError **error);
