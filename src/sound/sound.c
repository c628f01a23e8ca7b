#include "sound/sound.h"

#include "base/file.h"

#define MAX_FRAMES_IN_MEMORY (5 * SOUND_RATE_HZ)

Sound *sound_load(Helper *helper, const char *path, size_t *budget_bytes)
{
    Sound *const sound = g_new(Sound, 1);
    *sound = (Sound){.references = 1,
                     .path = g_strdup(path),
                     .version = file_version(path),
                     .lock = PTHREAD_MUTEX_INITIALIZER};
    const int max_frames = (int)MIN(MAX_FRAMES_IN_MEMORY, *budget_bytes / sizeof(SoundFrame));
    g_autoptr(GError) error = NULL;
    sound_helper_load(helper, path, max_frames, &sound->frames, &sound->frame_count, &error);
    sound_set_fault(sound, error);
    *budget_bytes -= sound->frame_count * sizeof(SoundFrame);
    return sound;
}

Sound *sound_ref(Sound *sound)
{
    if (sound)
        sound->references++;
    return sound;
}

void sound_unref(Sound *sound)
{
    if (!sound || --sound->references > 0)
        return;
    pthread_mutex_destroy(&sound->lock);
    g_free(sound->fault);
    g_free(sound->path);
    g_free(sound->frames);
    g_free(sound);
}

bool sound_is_same(const Sound *a, const Sound *b)
{
    if (!a || !b)
        return a == b;
    return a->version == b->version && g_str_equal(a->path, b->path);
}

void sound_set_fault(Sound *sound, const GError *error)
{
    const uint64_t version = error ? file_version(sound->path) : 0;
    pthread_mutex_lock(&sound->lock);
    g_free(sound->fault);
    sound->fault = error ? g_strdup(error->message) : NULL;
    sound->faulty_version = version;
    pthread_mutex_unlock(&sound->lock);
}

char *sound_fault(Sound *sound)
{
    pthread_mutex_lock(&sound->lock);
    g_autofree char *fault = g_strdup(sound->fault);
    const uint64_t version = sound->faulty_version;
    pthread_mutex_unlock(&sound->lock);
    return fault && version == file_version(sound->path) ? g_steal_pointer(&fault) : NULL;
}
