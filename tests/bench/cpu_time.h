#pragma once

#include <time.h>

/* This thread's own time, which other work on the machine hardly changes. */
static inline double cpu_ms(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
}
