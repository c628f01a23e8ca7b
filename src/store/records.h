/* High scores, and how much was played each day. */
#pragma once

#include "store/calendar.h"
#include "store/store.h"

typedef struct {
    int64_t rounds, taps;
} Activity;

bool store_add_activity(Store *store, Day day, Activity activity, GError **error);

typedef struct {
    const char *counter; /* interned */
    int64_t value;
} Score;

bool store_add_score(Store *store, Day day, Score score, GError **error);
/* An array of Score: that day's, of every counter. */
GArray *store_scores(Store *store, Day day, GError **error);
