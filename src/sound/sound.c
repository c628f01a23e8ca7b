#include "sound/sound.h"

#include <sys/stat.h>

#define MAX_SECONDS_IN_MEMORY 5

static void keep_in_memory(Sound *sound, SoundDecoder *decoder, size_t *budget_bytes)
{
    const double seconds = sound_decoder_seconds(decoder);
    if (seconds > MAX_SECONDS_IN_MEMORY)
        return;
    /* With some to spare, as the length of an MP3 can be a guess. */
    const int capacity = (int)((seconds + 0.1) * SOUND_RATE_HZ);
    if (capacity * sizeof(SoundFrame) > *budget_bytes)
        return;
    g_autofree SoundFrame *frames = g_new(SoundFrame, capacity);
    const int count = sound_decoder_read(decoder, frames, capacity);
    if (count == capacity)
        return;
    sound->frames = g_renew(SoundFrame, g_steal_pointer(&frames), count);
    sound->frame_count = count;
    *budget_bytes -= count * sizeof(SoundFrame);
}

Sound *sound_load(const char *path, size_t *budget_bytes, GError **error)
{
    g_autoptr(SoundDecoder) decoder = sound_decoder_new(path, false, error);
    if (!decoder)
        return NULL;
    Sound *sound = g_new0(Sound, 1);
    struct stat status;
    sound->references = 1;
    sound->path = g_strdup(path);
    sound->modified_unix = stat(path, &status) == 0 ? status.st_mtime : 0;
    keep_in_memory(sound, decoder, budget_bytes);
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
    g_free(sound->path);
    g_free(sound->frames);
    g_free(sound);
}

bool sound_is_same(const Sound *a, const Sound *b)
{
    if (!a || !b)
        return a == b;
    return a->modified_unix == b->modified_unix && g_str_equal(a->path, b->path);
}
