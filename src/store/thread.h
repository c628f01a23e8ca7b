/* Does the store's work on a thread of its own, in the order that it was asked for. */
#pragma once

#include "store/records.h"
#include "store/wins.h"

typedef struct StoreThread StoreThread;

/* Each kind's comment names what it reads from its StoreRequest, then what it leaves there. */
typedef enum {
    REQUEST_SET_POOLS,    /* show */
    REQUEST_FIND_UNSHOWN, /* show; win */
    REQUEST_DRAW,         /* show, win.pool; win */
    REQUEST_MARK_SHOWN,   /* win */
    REQUEST_LOAD_SCORES,  /* day; scores */
    REQUEST_ADD_SCORE,    /* day, score */
    REQUEST_ADD_ACTIVITY, /* day, activity */
} StoreRequestKind;

typedef struct {
    StoreRequestKind kind;
    Show *show;
    Win win;
    Day day;
    Score score;
    GArray *scores;
    Activity activity;

    char *failure;                    /* NULL if it was done */
    const char *volatile_file_system; /* see store_volatile_file_system */
    StoreThread *thread;
} StoreRequest;

void store_request_free(StoreRequest *request);

/* In a rehearsal there is no thread: a request is done when it is sent, and follows `seed`. */
StoreThread *store_thread_new(const char *state_dir, bool rehearsal, uint64_t seed);
/* Finishes the requests that were sent. */
void store_thread_free(StoreThread *thread);

/* NULL for a throw-away store. */
const char *store_thread_path(const StoreThread *thread);

/* Sends a copy, with a reference to its show. The result only tells that copy from others. */
const StoreRequest *store_thread_send(StoreThread *thread, StoreRequest request);
/* The oldest request that is done, for the caller to free; or NULL, which is cheap. */
StoreRequest *store_thread_collect(StoreThread *thread);
/* Readable while there are some. */
int store_thread_fd(const StoreThread *thread);
