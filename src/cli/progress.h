/* A bar on standard error, once a job has proved long, and only on a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t next_usec;
    bool showing;
} Progress;

Progress progress_begin(bool wanted);
void progress_update(Progress *progress, double fraction);
void progress_end(const Progress *progress);
