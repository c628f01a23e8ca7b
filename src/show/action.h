#pragma once

#include "show/sprite.h"

typedef enum {
    OPERAND_NUMBER,
    OPERAND_COUNTER,   /* `number` indexes Show.counters */
    OPERAND_HP,        /* this object's own */
    OPERAND_TIME_LEFT, /* read only */
} OperandKind;

typedef struct {
    OperandKind kind;
    int64_t number;
} Operand;

typedef enum {
    COMPARE_LESS,
    COMPARE_AT_MOST,
    COMPARE_EQUAL,
    COMPARE_UNEQUAL,
    COMPARE_AT_LEAST,
    COMPARE_MORE,
} Comparison;

/* Each verb's comment names the fields of Action that it uses. */
typedef enum {
    VERB_STATE,       /* name */
    VERB_LAYER_STATE, /* layer, name */
    VERB_REMOVE,
    VERB_SPAWN,  /* index in Show.actors */
    VERB_BURST,  /* index in Show.actors, amount */
    VERB_SET,    /* target, amount */
    VERB_ADD,    /* target, amount */
    VERB_SCENE,  /* index in Show.scenes; -1 for the start, which a campaign can change */
    VERB_PLAY,   /* index in Show.sounds */
    VERB_EMIT,   /* name */
    VERB_IF,     /* target, comparison, amount, then */
    VERB_RECORD, /* index in Show.counters */
    VERB_DRAW,   /* index in Show.pools */
} Verb;

typedef struct Action {
    Verb verb;
    int index;
    Name name, layer;
    Operand target, amount;
    Comparison comparison;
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
} Timers;
