/* Holds back the samples that a resistive panel makes while it is pressed too lightly to be right.
 */
#pragma once

#include "base/touch.h"

typedef enum {
    SETTLER_UP,
    SETTLER_LANDING, /* closed, but its place is not yet known */
    SETTLER_OPEN,    /* it opened again before that */
    SETTLER_DOWN,
    SETTLER_JUMPED, /* down, and its last sample is too far off to be believed alone */
} SettlerState;

typedef struct {
    TouchHandler *pass;
    void *data;
    SettlerState state;
    Touch landing; /* with the best guess at its place */
    Touch latest;
    Point second, believed;
    int samples; /* since it last closed */
    int64_t deadline_usec;
} Settler;

/* For one contact at a time. What it passes on keeps the time at which it happened. */
void settler_init(Settler *settler, TouchHandler *pass, void *data);
/* After advancing to its time. */
void settler_put(Settler *settler, const Touch *touch);
void settler_advance(Settler *settler, int64_t now_usec);
/* The time of the oldest touch that it may still pass on, or USEC_NEVER. */
int64_t settler_held_since_usec(const Settler *settler);
