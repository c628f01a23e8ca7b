#include "sound/sound_bank.h"

/* About 40 seconds. Sounds past this are read from the disk as they play. */
#define BANK_MEMORY_BYTES (8 << 20)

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

SoundBank *sound_bank_ref(SoundBank *bank)
{
    bank->references++;
    return bank;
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
