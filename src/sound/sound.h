/* A sound file, ready to play: a short one from memory, a long one from the disk as it goes. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "sound/stream.h"

/* Shared between threads. Only its fault changes. */
typedef struct {
    atomic_int references;
    char *path;
    uint64_t version;   /* of the file, when it was loaded */
    SoundFrame *frames; /* NULL for a long one */
    int frame_count;

    pthread_mutex_t lock;
    char *fault;
    uint64_t faulty_version;
} Sound;

/*
 * Memory that it keeps comes out of `budget_bytes`. A file that cannot be read gives a sound with
 * a fault, which plays once the file is mended.
 */
Sound *sound_load(Helper *helper, const char *path, size_t *budget_bytes);
Sound *sound_ref(Sound *sound);
void sound_unref(Sound *sound);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sound, sound_unref)

/* Whether both were loaded from one file, unchanged in between. Either may be NULL. */
bool sound_is_same(const Sound *a, const Sound *b);

/* Records how the last try at reading it went. `error` may be NULL. */
void sound_set_fault(Sound *sound, const GError *error);
/* Why the file, as it now is, could not be read, beginning with its path; or NULL. For g_free. */
char *sound_fault(Sound *sound);
