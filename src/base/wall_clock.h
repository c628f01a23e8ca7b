/*
 * Whether the date can be believed. Most Pis have no clock that runs while the power is off, and
 * boot with a plausible date that is stale: that of the last shutdown, or of systemd's build.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* 1 January 2025. A clock that has lost its power starts again from 1970 or 2000. */
#define WALL_CLOCK_EARLIEST_SECONDS INT64_C(1735689600)

/* What is known about the system's clock. */
typedef struct {
    int64_t now_seconds;        /* since 1970, like the next */
    int64_t battery_seconds;    /* what a hardware clock says; 0 if there is none */
    int64_t utc_offset_seconds; /* a hardware clock may be kept in local time */
    bool confirmed; /* since boot, the network or a person has set it, or vouched for it */
} ClockEvidence;

/* Believed only if it has been confirmed or a hardware clock agrees, and it is not ancient. */
bool wall_clock_judge(const ClockEvidence *evidence);

/*
 * Starts to watch for the clock being set. What is learnt is kept in the file `path`, if that is
 * not NULL, for this boot's later runs.
 */
void wall_clock_watch(const char *path);

/* The judgement on this machine, now. Any thread. It looks at a few files: not for every frame. */
bool wall_clock_is_trusted(void);

/* The local date, time and zone, for a person to check; for g_free. */
char *wall_clock_describe(void);

/* A person says that the clock is right. Returns false, and does nothing, if it cannot be. */
bool wall_clock_vouch(void);

/* A number that differs from one boot to the next. */
uint32_t wall_clock_boot(void);
