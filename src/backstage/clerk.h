/* Does the store's work on a thread of its own, in the order that it was asked for. */
#pragma once

#include "store/records.h"
#include "store/wins.h"

/* Each kind's comment names what it reads from its Errand, then what it leaves there. */
typedef enum {
    ERRAND_SET_POOLS,    /* show */
    ERRAND_FIND_UNSHOWN, /* show; win */
    ERRAND_DRAW,         /* show, win.pool; win */
    ERRAND_MARK_SHOWN,   /* win */
    ERRAND_LOAD_SCORES,  /* day; scores */
    ERRAND_ADD_SCORE,    /* day, score */
    ERRAND_ADD_ACTIVITY, /* day, activity */
} ErrandKind;

typedef struct Errand {
    ErrandKind kind;
    Show *show;
    Win win;
    Day day;
    Score score;
    GArray *scores;
    Activity activity;

    char *failure;                    /* NULL if it was done */
    const char *volatile_file_system; /* see store_volatile_file_system */
    struct Errand *next;
} Errand;

void errand_free(Errand *errand);

typedef struct Clerk Clerk;

/* In a rehearsal there is no thread: an errand is done when it is sent, and follows `seed`. */
Clerk *clerk_new(const char *state_dir, bool rehearsal, uint64_t seed);
/* Finishes the errands that were sent. */
void clerk_free(Clerk *clerk);

/* NULL for a throw-away store. */
const char *clerk_store_path(const Clerk *clerk);

/* Sends a copy, with a reference to its show. The result only tells that copy from others. */
const Errand *clerk_send(Clerk *clerk, Errand errand);
/* The errands done since the last call, oldest first and linked by `next`. Cheap if none. */
Errand *clerk_collect(Clerk *clerk);
/* Readable while there are some. */
int clerk_fd(const Clerk *clerk);
