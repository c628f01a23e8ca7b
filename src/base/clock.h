/* Every time and duration is an int64_t count of microseconds. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <time.h>

#define USEC_PER_MSEC INT64_C(1000)
#define USEC_PER_SEC INT64_C(1000000)
/* Later than anything, yet safe to add a real time to. */
#define USEC_NEVER (INT64_MAX / 4)

static inline int64_t usec_from_seconds(double seconds)
{
    return llround(seconds * USEC_PER_SEC);
}

static inline double usec_to_seconds(int64_t usec)
{
    return (double)usec / USEC_PER_SEC;
}

static inline int64_t clock_read_usec(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * USEC_PER_SEC + now.tv_nsec / 1000;
}

/* This thread's processor time which, unlike the time of day, other programs do not use up. */
static inline int64_t thread_work_usec(void)
{
    return clock_read_usec(CLOCK_THREAD_CPUTIME_ID);
}
