/* A show: validated, with every default filled in and every name resolved. Immutable. */
#pragma once

#include "base/display_settings.h"
#include "base/touch_settings.h"
#include "show/hours.h"
#include "show/prize.h"
#include "show/scene.h"

typedef enum {
    DETAIL_AUTO,
    DETAIL_HIGH,
    DETAIL_LOW,
} Detail;

typedef struct {
    Size size;
    Fit fit;
    bool smooth;
    float fps; /* 0: as fast as the screen */
    Detail detail;
    int art_megabytes;
} StageSettings;

typedef struct {
    const char *device; /* NULL: ALSA's default */
    float volume;       /* 0 to 1 */
} SoundSettings;

typedef struct {
    Name name;
    Origin origin;
    const char *path;
} SoundFile;

/* The most that any state or scene needs for a copy with its formulas worked out. */
typedef struct {
    bool states;
    int keyframes, timers, points;
} SettleRoom;

typedef struct {
    StageSettings stage;
    DisplaySettings display;
    TouchSettings touch;
    SoundSettings sound;
    Hours hours;

    const Scene *scenes;
    int scene_count;
    int start;
    int overlay_count;   /* the last so many layers of every scene */
    const Actor *actors; /* the named ones, as `spawn` makes them */
    int actor_count;
    const Sprite *const *sprites; /* all that some state shows */
    int sprite_count;
    int map_count;
    const Counter *counters;
    int counter_count;
    int language; /* an index in counters, or -1 */
    const struct TableSpec *tables;
    int table_count;
    const Each *eaches; /* of all its layers */
    int each_count;
    GHashTable *own_names; /* the set of Names that some object has a value of */
    const Deferred *const *deferred;
    SettleRoom settle_room;
    int most_own_counters;
    bool reads_clock; /* some formula reads `now` */
    int formula_count;
    uint64_t watched_reads; /* as Formula.reads, for the tests in every state's on_change */
    const SoundFile *sounds;
    int sound_count;
    const PrizePool *pools;
    int pool_count;
    PrizeReach prize_reach;

    /* Every file and folder that it was read from, but for its tables. NULL-terminated. */
    const char *const *files;
    /* What will not be drawn as its designer meant, such as a missing font. It plays regardless. */
    const Problems *flaws;
} Show;

/* Reads `path` and its .d folder. Returns NULL exactly when it adds to `problems`. Any thread. */
Show *show_load(const char *path, Problems *problems);
/* The same, and it adds its tables to a TableStamps, whether it loads or not. */
Show *show_load_stamping(const char *path, GHashTable *table_stamps, Problems *problems);
/* As if `text` were the file at `path`, with no .d folder. */
Show *show_load_text(const char *path, const char *text, Problems *problems);
/* As show_load, but characters that no font has count too, and no damaged picture is passed over.
 */
Show *show_check(const char *path, Problems *problems);
Show *show_ref(Show *show);
void show_unref(Show *show);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Show, show_unref)

/* An index, or -1. */
int show_find_scene(const Show *show, const char *name);
int show_find_counter(const Show *show, const char *name);

/*
 * Checks an action that comes from outside, and so has no object of its own. The result is
 * valid while the show is.
 */
Action *show_parse_action(const Show *show, const char *text, GError **error);
void action_free(Action *action);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Action, action_free)
