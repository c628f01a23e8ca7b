#include "sound/sound_bank.h"

#include "sound/speaker.h"

/* About 40 seconds. Sounds past this are read from the disk as they play. */
#define BANK_MEMORY_BYTES (8 << 20)

SoundBank *sound_bank_new(const Show *show)
{
    SoundBank *bank = g_malloc0(sizeof *bank + show->sound_count * sizeof(Sound *));
    bank->references = 1;
    bank->device = g_strdup(show->sound.device ?: SPEAKER_AUTOMATIC);
    bank->volume = show->sound.volume;
    bank->count = show->sound_count;

    g_autoptr(Helper) helper = sound_helper_new();
    size_t budget_bytes = BANK_MEMORY_BYTES;
    for (int i = 0; i < show->sound_count; i++)
        bank->sounds[i] = sound_load(helper, show->sounds[i].path, &budget_bytes);
    return bank;
}

void sound_bank_prove(const SoundBank *bank, const Show *show, Problems *problems)
{
    for (int i = 0; i < bank->count; i++) {
        g_autofree char *fault = sound_fault(bank->sounds[i]);
        if (fault)
            problems_add(problems, show->sounds[i].origin, "%s", fault);
    }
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
