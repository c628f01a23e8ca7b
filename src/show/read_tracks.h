#pragma once

#include "show/keys.h"

typedef struct {
    Track tracks[TRACK_COUNT];
    bool repeat;
} Animation;

ValueReader read_animation; /* Animation */
