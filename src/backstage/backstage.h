/* Serves a world's requests for prizes, scores and sound, none of which may delay a frame. */
#pragma once

#include <json.h>

#include "world/event.h"
#include "world/outside.h"

typedef struct {
    const char *state_dir; /* NULL: a throw-away store */
    /* A rehearsal makes no sound, draws from `seed`, and has answers ready at the next poll. */
    bool rehearsal;
    uint64_t seed;
} BackstageOptions;

typedef struct Backstage Backstage;

/* Never fails: a broken store or sound device costs only itself, and status says so. */
Backstage *backstage_new(const BackstageOptions *options);
void backstage_free(Backstage *backstage);

/* A show's sounds, decoded. Slow, so made beside the running show, on any thread. */
typedef struct SoundBank SoundBank;

/* Returns NULL exactly when it adds to `problems`. */
SoundBank *sound_bank_new(const Show *show, Problems *problems);
void sound_bank_unref(SoundBank *bank);

/* Before the first event of each new world. Takes references of its own. */
void backstage_set_show(Backstage *backstage, Show *show, SoundBank *bank);

/* Sees every event of the world. */
void backstage_handle(Backstage *backstage, const Event *event);

/*
 * A screen is showing the world as it was last laid out. Until then no win counts as shown, and
 * none is shown again. A rehearsal does without.
 */
void backstage_note_seen(Backstage *backstage);

/* Readable while backstage_poll has something to hand over. */
int backstage_fd(const Backstage *backstage);
/* Hands `world` the answers that are ready. Cheap when there are none. */
void backstage_poll(Backstage *backstage, World *world);

/* Silences everything, outside opening hours. */
void backstage_set_muted(Backstage *backstage, bool muted);

/* Adds "store" and "sound" to a status object. */
void backstage_describe(Backstage *backstage, json_object *status);
