/* Kinds of object, with state, actor, layer and preset already merged into each state. */
#pragma once

#include "base/random.h"
#include "show/action.h"
#include "show/each.h"

typedef enum {
    MOTION_STILL,
    MOTION_FALL,
    MOTION_WANDER,
    MOTION_PATH,
    MOTION_FOLLOW,
    MOTION_RIDE,
    MOTION_DRAG,
    MOTION_RETURN,
} MotionType;

typedef struct {
    const Point *points;
    /* distances[i] is from the first point to point i; the extra last one closes the loop. */
    const float *distances;
    int point_count;
    bool repeat;
} Path;

/* States that inherit one written motion share one Motion, so it runs on from one to the next. */
typedef struct {
    MotionType type;
    bool confined;
    /* It is confined to the area of whichever layer it is spawned in; `area` is only the stage. */
    bool in_layer_area;
    Box area;  /* holds the whole sprite; along a side too short for that, the anchor is centred */
    bool face; /* mirror the art, which faces right, while going left */
    Range velocity_x, velocity_y, gravity_x, gravity_y; /* fall */
    Range speed;                                        /* wander, path; follow, 0 for no limit */
    Range leg_seconds;                                  /* wander */
    float drift;                                        /* wander: up or down, every 50 ms */
    bool any_direction;                                 /* wander: not only left and right */
    bool finish; /* follow: go on to where the finger lifted */
    Range zoom;  /* drag: how far two fingers may scale it; all 0 if they may not */
    Path path;
} Motion;

typedef enum {
    EASING_LINEAR,
    EASING_STEP,
    EASING_IN,
    EASING_OUT,
    EASING_IN_OUT,
    EASING_BOUNCE,
} Easing;

typedef enum {
    TRACK_ALPHA,
    TRACK_DX,
    TRACK_DY,
    TRACK_ANGLE,
    TRACK_SCALE,
    TRACK_TINT,
    TRACK_FRAME,
    TRACK_COUNT,
} TrackKind;

typedef struct {
    int64_t time_usec;
    float value;
    Color color; /* instead of the value, for a tint */
    Easing easing;
} Keyframe;

/* Keys are in order of time. A constant is one key at 0; a track that is not used has none. */
typedef struct {
    const Keyframe *keys;
    int key_count;
    bool repeat;
} Track;

typedef enum {
    HIT_PIXELS,
    HIT_BOX,
    HIT_CIRCLE, /* about the middle of the sprite */
    HIT_NONE,
} HitShape;

typedef struct {
    HitShape shape;
    float radius;
    float slop;
    bool is_written; /* the show gives its shape or radius */
} Hit;

typedef struct {
    int species; /* the other object's */
    Actions actions;
} Collision;

typedef struct {
    Name name;
    const Sprite *sprite; /* NULL: invisible */
    Point anchor;         /* fractions of the sprite's size */
    const Motion *motion; /* NULL: keep the one it had */
    Track tracks[TRACK_COUNT];
    bool has_tracks;
    int64_t duration_usec; /* as written or as implied; USEC_NEVER for none */
    Timers cues, every;
    bool hides_actor_every; /* the state writes an `every` of its own, even an empty one */
    Hit hit;
    Actions on_enter, on_end, on_tap, on_destroyed, on_gone, on_release;
    Watchers on_change;
    const Formula *visible; /* NULL: always */
    bool is_live;           /* some formula decides how it looks */
    const Collision *collisions;
    int collision_count;
    const Collision *drops;
    int drop_count;
    float scratch_radius; /* 0 if it cannot be scratched */
} State;

typedef struct {
    Name name;   /* NULL for one written on a layer */
    int species; /* the index in Show.actors of the actor that it is or adapts; else -1 */
    const State *states;
    int state_count;
    int start;
    int64_t hp;
    bool hp_given;
    Counters counters;
    Timers every;
    const Each *each; /* its layer's, or NULL */
    /* Whether it has an on_collide, or some on_collide names it. */
    bool collides;
    bool dropped_on; /* in Show.actors: some on_drop names it */
    bool spawned;    /* in Show.actors: some `spawn` or `burst` names it */
} Actor;

/* An index in actor->states, or -1. */
static inline int actor_state_index(const Actor *actor, Name name)
{
    for (int i = 0; i < actor->state_count; i++) {
        if (actor->states[i].name == name)
            return i;
    }
    return -1;
}

static inline bool actor_has_motion(const Actor *actor, MotionType type)
{
    for (int i = 0; i < actor->state_count; i++) {
        if (actor->states[i].motion && actor->states[i].motion->type == type)
            return true;
    }
    return false;
}

/* An index in actor->counters, or -1. */
static inline int actor_counter_index(const Actor *actor, Name name)
{
    for (int i = 0; i < actor->counters.count; i++) {
        if (actor->counters.items[i].name == name)
            return i;
    }
    return -1;
}
