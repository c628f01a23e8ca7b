/* What a running show tells the outside. */
#pragma once

#include "show/show.h"

/* Each kind's comment names the fields of Event that it uses. */
typedef enum {
    EVENT_SCENE,  /* index in Show.scenes, name */
    EVENT_TAP,    /* at, id */
    EVENT_SECOND, /* value: the seconds left */
    EVENT_END,    /* name: the scene's */
    EVENT_PRIZE,  /* pool, name, code: the result is now showing */
    EVENT_EMIT,   /* name */
    /* Requests, which are not in the event stream. */
    EVENT_PLAY,   /* index in Show.sounds */
    EVENT_RECORD, /* index in Show.counters, name, value */
    EVENT_DRAW,   /* index in Show.pools; answer with world_award */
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
} Event;

/* Must not call back into whatever reported the event. */
typedef void EventHandler(void *data, const Event *event);
