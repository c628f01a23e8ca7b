/* What a running show tells the outside. */
#pragma once

#include "show/show.h"

/* Each kind's comment names the fields of Event that it uses. */
typedef enum {
    EVENT_SCENE,  /* index in Show.scenes, name */
    EVENT_TAP,    /* at, id */
    EVENT_SECOND, /* value: the seconds left */
    EVENT_END,    /* name: the scene's */
    EVENT_PRIZE,  /* pool, name, code: the result is stored, and the show has it */
    EVENT_EMIT,   /* name */
    /* Requests, which are not in the event stream. */
    EVENT_PLAY,   /* index in Show.sounds */
    EVENT_RECORD, /* name: the counter's; amount; text: who made it */
    EVENT_KEEP,   /* name, amount: a kept counter has changed */
    EVENT_DRAW,   /* index in Show.pools; name: the scene; text: a key for once only, or NULL */
    EVENT_PRIZE_SEEN,
    EVENT_PRIZE_GONE,
} EventKind;

typedef struct {
    EventKind kind;
    int index;
    int64_t time_usec; /* show time */
    const char *name, *pool;
    const char *code; /* NULL for none */
    Point at;         /* stage pixels */
    uint64_t id;      /* the object hit, or 0 */
    int64_t value;
    Value amount;
    const char *text;
} Event;

/* Must not call back into whatever reported the event. */
typedef void EventHandler(void *data, const Event *event);
