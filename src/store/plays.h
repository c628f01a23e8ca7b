/* How much was played and won, by day and by hour. */
#pragma once

#include "store/calendar.h"
#include "store/store.h"

#define HOURS_PER_DAY 24
#define MAX_PLAYS_DAYS 366

typedef struct {
    int64_t rounds, taps, draws;
    int64_t wins; /* draws of a limited prize */
} PlayCounts;

typedef struct {
    PlayCounts days[MAX_PLAYS_DAYS];
    PlayCounts hours[HOURS_PER_DAY]; /* over all those days */
} Plays;

/* Adds `count` days, from `first` on, to `plays`: the whole group's, or else sets `caveat`. */
bool store_count_plays(Store *store, Day first, int count, Plays *plays, char **caveat,
                       GError **error);
