#include "backstage/jukebox.h"

#include "sound/speaker.h"

/* About 40 seconds. Sounds past this are read from the disk as they play. */
#define BANK_MEMORY_BYTES (8 << 20)

struct SoundBank {
    atomic_int references;
    char *device;
    float volume;
    int count;
    Sound *sounds[];
};

struct Jukebox {
    bool audible, muted;
    SoundBank *bank;
    Speaker *speaker; /* NULL until a show has sounds */
};

SoundBank *sound_bank_new(const Show *show, Problems *problems)
{
    SoundBank *bank = g_malloc0(sizeof *bank + show->sound_count * sizeof(Sound *));
    bank->references = 1;
    bank->device = g_strdup(show->sound.device ?: "default");
    bank->volume = show->sound.volume;
    bank->count = show->sound_count;

    bool usable = true;
    size_t budget_bytes = BANK_MEMORY_BYTES;
    for (int i = 0; i < show->sound_count; i++) {
        g_autoptr(GError) error = NULL;
        bank->sounds[i] = sound_load(show->sounds[i].path, &budget_bytes, &error);
        if (!bank->sounds[i]) {
            problems_add(problems, show->sounds[i].origin, "%s", error->message);
            usable = false;
        }
    }
    if (usable)
        return bank;
    sound_bank_unref(bank);
    return NULL;
}

void sound_bank_unref(SoundBank *bank)
{
    if (!bank || --bank->references > 0)
        return;
    for (int i = 0; i < bank->count; i++)
        sound_unref(bank->sounds[i]);
    g_free(bank->device);
    g_free(bank);
}

Jukebox *jukebox_new(bool audible)
{
    Jukebox *jukebox = g_new0(Jukebox, 1);
    jukebox->audible = audible;
    return jukebox;
}

void jukebox_free(Jukebox *jukebox)
{
    speaker_free(jukebox->speaker);
    sound_bank_unref(jukebox->bank);
    g_free(jukebox);
}

static bool has_sounds(const Jukebox *jukebox)
{
    return jukebox->audible && jukebox->bank && jukebox->bank->count > 0;
}

static void switch_device(Jukebox *jukebox)
{
    const bool on = has_sounds(jukebox) && !jukebox->muted;
    if (!jukebox->speaker && has_sounds(jukebox))
        jukebox->speaker = speaker_new();
    if (jukebox->speaker)
        speaker_set_device(jukebox->speaker, on ? jukebox->bank->device : NULL,
                           jukebox->bank->volume);
}

void jukebox_set_bank(Jukebox *jukebox, SoundBank *bank)
{
    bank->references++;
    sound_bank_unref(jukebox->bank);
    jukebox->bank = bank;
    switch_device(jukebox);
}

void jukebox_set_muted(Jukebox *jukebox, bool muted)
{
    jukebox->muted = muted;
    switch_device(jukebox);
}

void jukebox_play(Jukebox *jukebox, int sound)
{
    if (jukebox->speaker)
        speaker_play(jukebox->speaker, jukebox->bank->sounds[sound]);
}

void jukebox_set_music(Jukebox *jukebox, int sound)
{
    if (jukebox->speaker)
        speaker_set_music(jukebox->speaker, sound >= 0 ? jukebox->bank->sounds[sound] : NULL);
}

json_object *jukebox_describe(Jukebox *jukebox)
{
    json_object *status = json_object_new_object();
    if (!has_sounds(jukebox)) {
        json_object_object_add(status, "state", json_object_new_string("unused"));
        return status;
    }
    g_autofree char *trouble = speaker_trouble(jukebox->speaker);
    const char *state = jukebox->muted ? "muted" : trouble ? "failing" : "ok";
    json_object_object_add(status, "state", json_object_new_string(state));
    json_object_object_add(status, "device", json_object_new_string(jukebox->bank->device));
    if (trouble)
        json_object_object_add(status, "error", json_object_new_string(trouble));
    return status;
}
