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
    bool settles; /* some point is deferred */
} Path;

/* Works out the distances, for which `room` holds one more than there are points. */
static inline void path_measure(Path *path, float *room)
{
    room[0] = 0;
    for (int i = 1; i <= path->point_count; i++) {
        const Point from = path->points[i - 1], to = path->points[i < path->point_count ? i : 0];
        room[i] = room[i - 1] + point_distance(from, to);
    }
    path->distances = room;
}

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
    bool settles; /* some key is deferred until the state begins */
    bool is_live; /* its one key is a live formula */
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

typedef struct State {
    Name name;
    const Sprite *sprite; /* NULL: invisible, or made of parts */
    Point anchor;         /* fractions of the sprite's size */
    const Motion *motion; /* NULL: keep the one it had */
    Track tracks[TRACK_COUNT];
    bool has_tracks;
    bool has_live_tracks;
    bool has_live_sprite; /* a box, or a text, whose size or colour is a formula */
    Color live_color;     /* deferred, if it is that of a text, which is painted white; else 0 */
    bool is_live;         /* some formula decides whether it shows, or what it says */
    bool settles;         /* it has deferred values, other than live ones */
    bool duration_is_implied;
    /* Each part is a state like this one but for its looks. The anchor is that of their outline. */
    bool is_part;
    int part_count;
    const struct State *parts;
    Extent parts_size;
    Point part_at;
    int64_t duration_usec; /* as written or as implied; USEC_NEVER for none */
    Timers cues, every;
    bool hides_actor_every; /* the state writes an `every` of its own, even an empty one */
    Hit hit;
    Actions on_enter, on_end, on_tap, on_destroyed, on_gone, on_release;
    Watchers on_change;
    const Formula *visible; /* NULL: always */

    const Collision *collisions;
    int collision_count;
    const Collision *drops;
    int drop_count;
    float scratch_radius; /* 0 if it cannot be scratched */
} State;

static inline void state_set_sprite(State *state, const Sprite *sprite, Color live_color)
{
    state->sprite = sprite;
    state->live_color = live_color;
    state->has_live_sprite =
        live_color || (sprite && sprite->kind == SPRITE_BOX &&
                       (deferred_in_color(sprite->box.color) >= 0 ||
                        deferred_in_color(sprite->box.outline) >= 0 ||
                        isnan(sprite->box_size.width + sprite->box_size.height)));
}

/* The time of its last key; 0 for a constant, or for one that is not used. */
static inline int64_t track_end_usec(const Track *track)
{
    int64_t end_usec = 0;
    for (int i = track->settles ? 0 : MAX(track->key_count - 1, 0); i < track->key_count; i++)
        end_usec = MAX(end_usec, track->keys[i].time_usec);
    return end_usec;
}

/* When its unrepeated tracks and its clips that do not loop have all ended; 0 if it has none. */
static inline int64_t state_implied_usec(const State *state)
{
    int64_t end_usec = 0;
    for (int i = 0; i < MAX(state->part_count, 1); i++) {
        const Sprite *const sprite = state->part_count ? state->parts[i].sprite : state->sprite;
        if (sprite && sprite->video && !sprite->loop)
            end_usec = MAX(end_usec, sprite->video->header.length_usec);
        if (sprite && sprite->clip && !sprite->loop)
            end_usec = MAX(end_usec, sprite->clip->frames[sprite->clip->frame_count - 1].end_usec);
    }
    for (int kind = 0; kind < TRACK_COUNT; kind++) {
        if (!state->tracks[kind].repeat)
            end_usec = MAX(end_usec, track_end_usec(&state->tracks[kind]));
    }
    return end_usec;
}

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
