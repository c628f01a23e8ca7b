/* What a show can give away. */
#pragma once

#include "base/strings.h"
#include "show/scene.h"

#define PRIZE_UNLIMITED (-1)

typedef struct {
    Name name;
    Name key; /* the prize_key of its name: entries that share one are one prize */
    Name was; /* a former name, or NULL */
    Origin origin;
    const char *const *labels; /* one for each language; at least one */
    int label_count;
    double weight;
    /* The strictest that any entry of this prize gives. */
    int64_t stock, per_day; /* or PRIZE_UNLIMITED */
    bool paced;             /* spread per_day over the opening hours */
    bool shared;            /* its limits are those of a group of kiosks; never without any */
    int scene;              /* an index in Show.scenes, or -1 to stay */
} Prize;

typedef struct {
    Name name;
    const Prize *prizes;
    int prize_count;
    int fallback; /* the first prize with neither stock nor per_day */
} PrizePool;

static inline bool prize_is_limited(const Prize *prize)
{
    return prize->stock != PRIZE_UNLIMITED || prize->per_day != PRIZE_UNLIMITED;
}

/* What tells prizes, and the keys of `once`, apart. The store keeps it. */
static inline char *prize_key(const char *text)
{
    return string_fold(text);
}

/* What a visitor can be shown of a win. */
typedef enum {
    PRIZE_NOTHING = 0,
    PRIZE_NAME = 1 << 0, /* its label or its name */
    PRIZE_CODE = 1 << 1,
    PRIZE_SCENE = 1 << 2, /* a scene that tells the result without spelling it out */
} PrizeParts;

/* What a scene has to do with prizes. */
typedef struct {
    PrizeParts shows; /* in its own texts */
    PrizeParts ahead; /* in those, and in the scenes that it leads to before another visit begins */
    bool draws, draws_on_entry;
    bool decides; /* some formula of it asks which prize was won */
} SceneReach;

typedef struct {
    const SceneReach *scenes; /* NULL in a show with no prizes */
    bool any_shows, any_decides;
} PrizeReach;

PrizeParts sprite_prize_parts(const Sprite *sprite);
