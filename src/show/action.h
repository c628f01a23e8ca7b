#pragma once

#include "show/sprite.h"

/* For VERB_SCENE. */
#define SCENE_START (-1) /* which a campaign can change */
#define SCENE_BACK (-2)

/* Each verb's comment names the fields of Action that it uses. */
typedef enum {
    VERB_STATE,       /* name */
    VERB_LAYER_STATE, /* layer, name */
    VERB_REMOVE,
    VERB_SPAWN,   /* index in Show.actors */
    VERB_BURST,   /* index in Show.actors, amount */
    VERB_SET,     /* target, amount */
    VERB_ADD,     /* target, amount */
    VERB_SCENE,   /* index in Show.scenes, SCENE_START or SCENE_BACK */
    VERB_PLAY,    /* index in Show.sounds */
    VERB_EMIT,    /* name */
    VERB_IF,      /* amount: the test; then */
    VERB_RECORD,  /* index in Show.counters, amount: who made it, or NULL */
    VERB_SHUFFLE, /* index in Show.tables */
    VERB_DRAW,    /* index in Show.pools, amount: the key that draws only once, or NULL */
} Verb;

typedef struct Action {
    Verb verb;
    int index;
    Name name, layer;
    const Formula *target; /* a name alone */
    const Formula *amount;
    const struct Action *then;
    Origin origin;
} Action;

/* What an action does once all its conditions hold. */
static inline const Action *action_outcome(const Action *action)
{
    while (action->verb == VERB_IF)
        action = action->then;
    return action;
}

typedef struct {
    const Action *items;
    int count;
} Actions;

/* Actions at a time in a state or scene (a cue), or each time that it passes (`every`). */
typedef struct {
    int64_t time_usec;
    Actions actions;
} Timer;

/* Cues are in order of time. */
typedef struct {
    const Timer *items;
    int count;
    bool settles; /* some time is deferred, and the order is then as written */
} Timers;

/* Actions for each time that a test becomes true. */
typedef struct {
    const Formula *test;
    Actions actions;
} Watcher;

typedef struct {
    const Watcher *items;
    int count;
} Watchers;
