/* Actors and states as written, before cast.h merges them. */
#pragma once

#include "show/read_motion.h"
#include "show/read_sprite.h"
#include "show/read_tracks.h"

/* The order of state_keys, and so the bits of StateSpec.given. */
typedef enum {
    STATE_SPRITE,
    STATE_MOTION,
    STATE_ANIMATE,
    STATE_DURATION,
    STATE_CUES,
    STATE_EVERY,
    STATE_HIT,
    STATE_ON_ENTER,
    STATE_ON_END,
    STATE_ON_TAP,
    STATE_ON_DESTROYED,
    STATE_ON_GONE,
    STATE_ON_COLLIDE,
    STATE_ON_CHANGE,
    STATE_VISIBLE,
    STATE_PARTS,
    STATE_ON_DROP,
    STATE_ON_RELEASE,
    STATE_SCRATCH,
} StateKey;

typedef struct {
    Hit hit;
    bool shape_given;
} HitSpec;

typedef struct {
    const Collision *items;
    int count;
} Collisions;

typedef struct {
    bool given;
    int64_t usec;
} Duration;

typedef struct {
    Name name;
    uint64_t given;
    SpriteUse sprite;
    const MotionSpec *motion;
    Animation animation;
    Duration duration;
    Timers cues, every;
    HitSpec hit;
    Actions on_enter, on_end, on_tap, on_destroyed, on_gone, on_release;
    Collisions collisions, drops;
    float scratch_radius;
    Watchers on_change;
    const Formula *visible;
} StateSpec;

typedef struct {
    const StateSpec *items;
    int count;
} StateSpecs;

/* A named actor, or the actor's keys that are written on a layer. */
typedef struct {
    Origin origin;
    StateSpec shared; /* the states' keys that are written on it */
    StateSpecs states;
    const Node *start; /* NULL or a string */
    bool hp_given;
    int64_t hp;
    Counters counters;
    FormulaSpan formulas; /* all that are written in it */
    bool used;            /* by a layer */
} ActorSpec;

/* Reads an actor's keys from a group, and with them those of `other`, which may be NULL. */
bool read_actor(Loader *loader, const Node *group, const Reading *other, ActorSpec *spec);

/* Gives each entry of loader->actors its ActorSpec. */
void read_named_actors(Loader *loader);
