/* Does the store's work on a thread of its own, in the order that it was asked for. */
#pragma once

#include <json.h>

#include "store/records.h"
#include "store/wins.h"

typedef struct StoreThread StoreThread;

/* Each kind's comment names what it reads from its StoreRequest, then what it leaves there. */
typedef enum {
    REQUEST_SET_POOLS,    /* show; doubts, group */
    REQUEST_REOPEN,       /* show; open */
    REQUEST_DRAW,         /* show, win.pool, scene, once; win */
    REQUEST_UNDO_DRAW,    /* nothing, as it returns the last win; news */
    REQUEST_NOTE_WIN,     /* news */
    REQUEST_LOAD_SCORES,  /* day; table, a Scoreboard */
    REQUEST_ADD_SCORE,    /* day, counter, score */
    REQUEST_ADD_ACTIVITY, /* activity */
    REQUEST_LOAD_KEPT,    /* nothing; table, of KeptCounters */
    REQUEST_KEEP,         /* table, of KeptCounters */
    REQUEST_GROUP_STATUS, /* nothing; group */
} RequestKind;

/* Names are interned. It owns whatever else it points to. */
typedef struct {
    RequestKind kind;
    Show *show;
    Problems *doubts;
    OpenWin open;
    Win win;
    const char *scene;
    char *once;
    WinNews news;
    Day day;
    const char *counter;
    Score score;
    Activity activity;
    GHashTable *table;
    json_object *group; /* see group_status */

    char *failure;                    /* NULL if it was done */
    const char *volatile_file_system; /* see store_volatile_file_system */
    StoreThread *thread;
    int64_t sent_usec;
} StoreRequest;

void store_request_free(StoreRequest *request);

/* In a rehearsal there is no thread: a request is done when it is sent, and follows `seed`. */
StoreThread *store_thread_new(const char *state_dir, bool rehearsal, uint64_t seed);
/* Finishes the requests that were sent. */
void store_thread_free(StoreThread *thread);

/* NULL for a throw-away store. */
const char *store_thread_path(const StoreThread *thread);

/* Sends a copy, with a new reference to its show. The result only tells that copy from others. */
const StoreRequest *store_thread_send(StoreThread *thread, StoreRequest request);
/* The oldest request that is done, for the caller to free; or NULL, which is cheap. */
StoreRequest *store_thread_collect(StoreThread *thread);
/* Readable when more are done. */
int store_thread_fd(const StoreThread *thread);
