#pragma once

#include "show/keys.h"

typedef struct {
    Track tracks[TRACK_COUNT];
    bool repeat;
} Animation;

ValueReader read_animation; /* Animation */

/* The time of its last key; 0 for a constant, or for one that is not used. */
int64_t track_end_usec(const Track *track);
