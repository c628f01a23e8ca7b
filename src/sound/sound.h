/* A sound file, ready to play: a short one from memory, a long one from the disk as it goes. */
#pragma once

#include <stdatomic.h>

#include "sound/decoder.h"

/* Immutable, and shared between threads. */
typedef struct {
    atomic_int references;
    char *path;
    int64_t modified_unix;
    SoundFrame *frames; /* NULL for a long one */
    int frame_count;
} Sound;

/* Memory that it keeps comes out of `budget_bytes`. Errors begin with the path. */
Sound *sound_load(const char *path, size_t *budget_bytes, GError **error);
Sound *sound_ref(Sound *sound);
void sound_unref(Sound *sound);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sound, sound_unref)

/* Whether both were loaded from one file, unchanged in between. Either may be NULL. */
bool sound_is_same(const Sound *a, const Sound *b);
