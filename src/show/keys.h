/* Each kind of group is described by a table of its keys, which drives reading and complaining. */
#pragma once

#include "show/bounds.h"
#include "show/loader.h"

typedef struct Key Key;
typedef struct KeyTable KeyTable;

/* Stores a node's value in `field`, or reports why not. `node` is never a list of one. */
typedef bool ValueReader(Loader *loader, const Node *node, const Key *key, void *field);

/* What a key takes, for the manual and for editors. */
typedef enum {
    TAKES_BOOLEAN,
    TAKES_NUMBER,
    TAKES_WHOLE,
    TAKES_RANGE,
    TAKES_POINT,
    TAKES_VECTOR,
    TAKES_SIZE,
    TAKES_BOX,
    TAKES_COLOR,
    TAKES_WORD,
    TAKES_TEXT,
    TAKES_DATE,
    TAKES_ROWS,
    TAKES_PATH,
    TAKES_NAME,
    TAKES_WEIGHTED_NAME,
    TAKES_FORMULA,
    TAKES_ACTIONS,
    TAKES_WATCHER,
    TAKES_VALUE,
    TAKES_TIMER,
    TAKES_TRACK,
    TAKES_COLOR_TRACK,
    TAKES_SPRITE,
    TAKES_GROUP,
} Takes;

/* When a formula in place of a number or a colour is worked out; see show/deferred.h. */
typedef enum {
    WORKED_OUT_NEVER, /* it takes none */
    WORKED_OUT_ONCE,  /* as the object is made, or the state or scene begins */
    WORKED_OUT_LIVE,
} WorkedOut;

typedef enum {
    JUST_ONE,
    AS_LIST,
    BY_LANGUAGE,
    BY_NAME,
    LISTS_BY_NAME,
} Many;

/*
 * The only description of a key: the reader, `diorama schema` and the reference's tables
 * (`make reference`) all come from it. A key whose default or meaning differs by variant has a row
 * for each.
 */
struct Key {
    const char *name;
    ValueReader *read;   /* NULL for `type`, which is read first */
    size_t offset, size; /* of its field */
    double min, max;
    const char *const *words; /* NULL-terminated, in the order of the field's enum */
    const KeyTable *table;    /* of a group */
    uint64_t only;            /* a bit for each variant that has this key; 0 for all */
    bool cancels;             /* `()` counts as given, and leaves the field as it was */
    bool objectless;          /* its actions and formulas have no object of their own */
    bool has_other;           /* they may read other.NAME; see World.other */

    WorkedOut formula;

    Takes takes;
    Many many;
    const char *refers; /* what its name, or each of its members' names, is the name of */
    const char *unit;
    const char *initial;   /* its default as a show would write it; see keys_set_defaults */
    const char *otherwise; /* or in words, where no one value says it */
    bool required;
    const char *help; /* one line of Markdown */
};

#define OR_FORMULA .formula = WORKED_OUT_ONCE
#define OR_LIVE_FORMULA .formula = WORKED_OUT_LIVE
#define ABOUT(type, line) .takes = TAKES_##type, .help = (line)

#define FIELD(Type, member) .offset = offsetof(Type, member), .size = sizeof(((Type *)NULL)->member)
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define BIT(number) (UINT64_C(1) << (number))

struct KeyTable {
    const char *name;     /* "sprite" */
    const KeyTable *also; /* whose keys its groups take too */
    const char *what;     /* "a sprite" */
    const Key *keys;      /* at most 64 */
    int count;
    /* Where the keys depend on a type: the name of each type, and how to say that one is chosen. */
    const char *const *variants;
    const char *variant_phrase;
};

#define KEYS(array) array, G_N_ELEMENTS(array)
#define ANY_VARIANT (-1)

/* One table, and the struct that it fills. */
typedef struct {
    const KeyTable *table;
    void *target;
    int variant;
    uint64_t given; /* a bit for each key that was written */
} Reading;

/* In any letter case. NULL if it has none such. */
const Key *keys_find(const KeyTable *table, const char *name);

/* Stores the `initial` of each key that the variant has. */
void keys_set_defaults(Loader *loader, const KeyTable *table, int variant, void *target);

/* Reads a group whose keys come from several tables. Returns whether all was well. */
bool keys_read_all(Loader *loader, const Node *group, Reading *readings, int count);
bool keys_read(Loader *loader, const Node *group, const KeyTable *table, void *target);

/* The variant that a group's `type` names, `fallback` without one, or ANY_VARIANT if it is wrong.
 */
int keys_read_type(Loader *loader, const Node *group, const KeyTable *table, int fallback);
/* Reports a key that is missing. `example` is a value for it. */
bool keys_require(Loader *loader, const Node *group, const KeyTable *table, const char *name,
                  const char *example);
/* Copies the fields of the keys that have their bit in `given`. */
void keys_overlay(const KeyTable *table, uint64_t given, void *target, const void *source);

extern const KeyTable top_keys, stage_keys, display_keys, touch_keys, sound_keys, hours_keys,
    campaign_keys, prize_keys, sprite_keys, actor_keys, state_keys, motion_keys, animate_keys,
    hit_keys, part_keys, scene_keys, layer_keys, camera_keys, swipe_keys;
/* All of those, NULL-terminated. */
extern const KeyTable *const key_tables[];
