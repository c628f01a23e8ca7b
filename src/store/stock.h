/* The prizes that the store knows, and how many of each are left. */
#pragma once

#include "show/show.h"
#include "store/calendar.h"
#include "store/store.h"

/*
 * Notes the pools of a show, so that `diorama prizes` needs no configuration. Writes only what
 * changed. A prize that has just gone and comes back under another pool, or in the same pool with
 * the same label under another name, was renamed and keeps its wins.
 */
bool store_set_pools(Store *store, const Show *show, GError **error);

typedef struct {
    char *pool, *name, *label;
    bool offered;           /* by the last show that had prizes */
    int64_t stock, per_day; /* or PRIZE_UNLIMITED; restocks are included */
    int64_t won, won_today, redeemed;
} StockLine;

/* An array of StockLine, in the show's order, then the prizes no longer offered that were won. */
GArray *store_list(Store *store, const Moment *now, GError **error);

/* Adds to a prize's stock. `left` is then negative if the stock was lowered below the wins. */
bool store_restock(Store *store, const char *pool, const char *name, int64_t amount,
                   const Moment *now, int64_t *left, GError **error);

/* The rest is for use inside a transaction. */

typedef struct {
    int64_t id;
    int64_t won, won_today, restocked;
} Tally;

void stock_note_pools(Store *store, const Show *show);
/* False if there is no such prize. `day` is the calendar's and `clock_day` the clock's. */
bool stock_tally(Store *store, const char *pool, const char *name, Day day, Day clock_day,
                 Tally *tally);
Calendar stock_calendar(Store *store);
