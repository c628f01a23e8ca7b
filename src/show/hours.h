/* Opening hours and dated campaigns, in local wall-clock time. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define MINUTES_PER_DAY (24 * 60)

typedef struct {
    int weekday;                   /* when it opens: 1 is Monday, 7 Sunday */
    int open_minute, close_minute; /* from that day's midnight; closing may pass 24 * 60 */
} Opening;

typedef struct {
    int first_day, last_day; /* as g_date_get_julian counts, both included */
    int start;               /* an index in Show.scenes */
} Campaign;

typedef struct {
    const Opening *openings; /* none: always open */
    int opening_count;
    const Campaign *campaigns;
    int campaign_count;
} Hours;

bool hours_is_open(const Hours *hours, GDateTime *local);
/* The campaign that runs then, or NULL. Of several, the last written. */
const Campaign *hours_campaign(const Hours *hours, GDateTime *local);
/* How long the weekday with the longest hours is open. */
int hours_longest_day_minutes(const Hours *hours);
/* How much of that calendar day's open time has passed, from 0 to 1. */
double hours_day_progress(const Hours *hours, GDateTime *local);
