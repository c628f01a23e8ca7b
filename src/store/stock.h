/* The prizes that the store knows, and how many of each are left. */
#pragma once

#include "show/show.h"
#include "store/calendar.h"
#include "store/store.h"

#define MAX_RESTOCK 1000000000

typedef struct {
    char *pool, *name, *label;
    bool offered;                     /* by the last show that had prizes */
    int64_t stock, per_day;           /* or PRIZE_UNLIMITED; restocks are included */
    int64_t won, won_today, redeemed; /* in every pool, and under every name that it has had */
    /* In a group the figures are the whole group's, but for a prize with limits of its own here. */
    bool shared;
    bool elsewhere;                    /* only other kiosks offer it */
    int64_t group_won, group_redeemed; /* at all kiosks; -1 in no group */
} StockLine;

/*
 * An array of StockLine, in the show's order, then the prizes no longer offered that were won, then
 * other kiosks'. A group's figures are as of the last group_refresh.
 */
GArray *store_list(Store *store, const Moment *now, GError **error);

/*
 * Adds to a prize's stock. `left` is then negative if the stock was lowered below the wins. A group
 * hears of it by the next group_refresh.
 */
bool store_restock(Store *store, const char *pool, const char *name, int64_t amount,
                   const Moment *now, int64_t *left, GError **error);

/* The rest is for use inside a transaction. */

typedef struct {
    int64_t id;
    bool offered;
    int64_t won, won_today, restocked;
    int64_t paced_uptime_seconds; /* when the next is released, if the clock is not trusted */
} Tally;

/* All zeros if there is no such entry. `day` is the calendar's and `clock_day` the clock's. */
Tally stock_tally(Store *store, const char *pool, const char *name, Day day, Day clock_day);
Calendar stock_calendar(Store *store);
