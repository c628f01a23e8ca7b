/* A show's sounds, decoded. Slow, so made beside the running show, on any thread. */
#pragma once

#include <stdatomic.h>

#include "show/show.h"
#include "sound/sound.h"

typedef struct {
    atomic_int references;
    char *device;
    float volume;
    int count;
    Sound *sounds[]; /* as in Show.sounds */
} SoundBank;

SoundBank *sound_bank_new(const Show *show);
/* Adds a problem for each sound that has a fault. */
void sound_bank_prove(const SoundBank *bank, const Show *show, Problems *problems);
SoundBank *sound_bank_ref(SoundBank *bank);
void sound_bank_unref(SoundBank *bank);
