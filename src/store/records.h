/* High scores, kept counters, and how much was played. */
#pragma once

#include "store/calendar.h"
#include "store/store.h"
#include "world/high_scores.h"

typedef struct {
    Day day;
    int hour;
    int64_t rounds, taps;
} Activity;

bool store_add_activity(Store *store, Activity activity, GError **error);

bool store_add_score(Store *store, Day day, const char *counter, const Score *score,
                     GError **error);

/* One day's HighScores, by the name of their counter. */
typedef GHashTable Scoreboard;

Scoreboard *scoreboard_new(void);
/* Makes an empty table if need be. */
HighScores *scoreboard_table(Scoreboard *board, const char *counter);
Scoreboard *store_scores(Store *store, Day day, GError **error);

/* Values, each with its own copy of its text, by the name of their counter. */
typedef GHashTable KeptCounters;

KeptCounters *kept_counters_new(void);
void kept_counters_set(KeptCounters *kept, const char *counter, Value value);
/* Leaves the others as they are. */
bool store_keep(Store *store, KeptCounters *kept, GError **error);
KeptCounters *store_kept(Store *store, GError **error);
