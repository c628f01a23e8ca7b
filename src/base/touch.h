#pragma once

#include "base/geometry.h"

typedef enum {
    TOUCH_DOWN,
    TOUCH_MOVE,
    TOUCH_UP,
} TouchPhase;

typedef struct {
    TouchPhase phase;
    uint32_t finger; /* distinct among the fingers that are down, across all devices */
    Point at;        /* in fractions of the panel's own width and height, calibrated */
    int64_t time_usec;
    bool cancelled; /* a TOUCH_UP that nobody made: unplugged, stuck, or dropped by the kernel */
} Touch;

typedef void TouchHandler(void *data, const Touch *touch);
