/*
 * Decides which day's allowance a draw comes out of, given a clock that may be wrong.
 *
 * The day is the clock's date, except in these cases, where the day of the last draw goes on:
 *  - The date changed before that day had run its course, as timed since boot: the clock jumped.
 *    A clock that could not be trusted at the last draw, and has now been set, is believed.
 *  - The date is earlier: the machine booted with a stale one. But it may be the last draw's date
 *    that was wrong, so an earlier one is believed when it undoes a leap of a month or more, or
 *    when it has run on for a whole day and waiting for it to catch up would take several.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define SECONDS_PER_DAY 86400

/* A local date, in days since 1 January 1970. */
typedef int Day;
#define DAY_NONE (-1)

/* What the clocks say at one instant. */
typedef struct {
    int64_t unix_seconds;
    Day day;
    int hour;
    int64_t seconds_to_midnight;
    int64_t uptime_seconds;
    bool trusted;
    uint32_t boot; /* two uptimes can be compared only if this is the same */
} Moment;

Moment moment_from(GDateTime *local, int64_t uptime_seconds, bool trusted);
/* Reads the other clocks to go with `local`, which is now. */
Moment moment_now(GDateTime *local);

/* What is stored. */
typedef struct {
    Day day, previous_day;     /* DAY_NONE before there was one */
    int64_t behind_since_unix; /* the first reading of a clock that is behind `day`, or -1 */
} Calendar;

#define CALENDAR_EMPTY ((Calendar){DAY_NONE, DAY_NONE, -1})

/* What one run knows besides. Starts as zeroes. */
typedef struct {
    int64_t day_ends_uptime_seconds; /* 0 before the first draw */
    bool trusted;                    /* the clock was, when that was worked out */
    Day day;                         /* of the last draw */
} DayWatch;

/* Brings `calendar->day` up to date for a draw at `now`. */
void calendar_advance(Calendar *calendar, DayWatch *watch, const Moment *now);
