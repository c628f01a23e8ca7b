/* The life of a win: drawn, shown, redeemed. */
#pragma once

#include "base/random.h"
#include "show/show.h"
#include "store/calendar.h"
#include "store/code.h"
#include "store/store.h"

typedef struct {
    const Show *show;
    int pool;
    Moment now;
    double day_progress; /* how much of a paced prize's allowance is released, from 0 to 1 */
    /*
     * NULL: the kernel's random source. Codes follow the seed only in a store in memory, so no
     * rehearsal issues a real code that another could predict.
     */
    Random *seeded;
} DrawRequest;

typedef struct {
    int64_t id; /* 0: not stored */
    int pool, prize;
    Code code;
    bool clock_doubted; /* it came out of another day's allowance than the clock's */
} Win;

/* Picks a prize, spends it and issues its code. On true, all that is on the disk. */
bool store_draw(Store *store, const DrawRequest *request, Win *win, GError **error);
bool store_mark_shown(Store *store, int64_t win_id, GError **error);
/* Sets `win` only if the last one was never shown, is minutes old and is a prize of `show`. */
bool store_find_unshown(Store *store, const Show *show, const Moment *now, Win *win,
                        GError **error);

/* Once for each code. Returns what it is for, in words, for g_free. */
char *store_redeem(Store *store, const char *typed, const Moment *now, GError **error);
