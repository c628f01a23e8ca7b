/* Picking a prize from what is left, and storing the win. */
#pragma once

#include "base/random.h"
#include "store/wins.h"

typedef struct {
    const Show *show;
    int pool;
    Moment now;
    double day_progress; /* how much of the day's open time has passed by the clock, from 0 to 1 */
    /*
     * NULL: the kernel's random source. Codes follow the seed only in a store in memory, so no
     * rehearsal issues a real code that another could predict.
     */
    Random *seeded;
    const char *scene;  /* the one showing, or NULL */
    const char *once;   /* a key that may draw from this pool only once, or NULL */
    int64_t began_usec; /* when the visitor began to wait, on the monotonic clock; 0 for now */
} DrawRequest;

/*
 * Picks a prize, spends it and issues its code. On true, all that is on the disk; or else the key
 * has drawn before, and `win` has no code. A shared prize comes only from a group's server, but
 * for a store in memory, which stands for a whole group.
 */
bool store_draw(Store *store, const DrawRequest *request, Win *win, GError **error);
