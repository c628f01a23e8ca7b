/*
 * Where a motion has carried an object. Between turning points a place is a formula of time, and
 * chance comes from the mover's own streams, so asking more or less often changes nothing.
 */
#pragma once

#include "base/clock.h"
#include "show/actor.h"

/* Where the anchor may be. */
typedef struct {
    Point low, high;
} Limits;

#define LIMITS_NONE ((Limits){{-INFINITY, -INFINITY}, {INFINITY, INFINITY}})

typedef struct {
    MotionType type;
    bool mirrored;
    /* The stretch that it is on: a leg, the way to a finger, or the whole of a fall or path. */
    Point origin, velocity;
    int64_t start_usec, end_usec;
    int64_t next_drift_usec;
    Limits limits;
    const Motion *motion; /* NULL until it has had one */
    Random drift_random, random;
    union {
        Point gravity; /* fall */
        Point target;  /* follow, return */
    };
    float speed;
} Mover;

void mover_init(Mover *mover, Point at, uint64_t seed);

/* Begins a motion from `at`. `turn` is a unit vector, by which a burst turns a fall. */
void mover_start(Mover *mover, const Motion *motion, Point at, Point turn, int64_t now_usec);

/* The limits that keep `outline`, a box about the anchor, inside `area`. */
Limits limits_inside(Box area, Box outline);
/* The same, but along a side where the outline is the longer it keeps the area covered. */
Limits limits_covering(Box area, Box outline);

static inline Point limits_confine(const Limits *limits, Point at)
{
    return (Point){MIN(MAX(at.x, limits->low.x), limits->high.x),
                   MIN(MAX(at.y, limits->low.y), limits->high.y)};
}

/* Time must not go back, except in a fall. For a rider this is where it began. */
Point mover_place(Mover *mover, int64_t now_usec);
/* As of the last mover_place. */
static inline bool mover_is_moving(const Mover *mover, int64_t now_usec)
{
    return now_usec < mover->end_usec;
}

/* Sends a follower towards `target`, or stops it if that is NULL. */
void mover_aim(Mover *mover, const Point *target, int64_t now_usec);

/* Gives a return that has just started its goal and its length. */
void mover_return(Mover *mover, Point home, int64_t duration_usec);
/* The share of its way that a return has gone. It slows as it arrives. */
float mover_progress(const Mover *mover, int64_t now_usec);
/* Drags it as near to `at` as it may go, and returns how far that was. */
float mover_put(Mover *mover, Point at);
/* Takes a wanderer off its leg: it keeps this velocity until it is steered or started again. */
void mover_steer(Mover *mover, Point at, Point velocity, bool leftward, int64_t now_usec);

/* Whether a falling thing that now covers `bounds` is outside `region` and cannot come back. */
bool mover_has_escaped(const Mover *mover, Box bounds, Box region, int64_t now_usec);

/* The place `distance` along a path. `heading` may be NULL, or gets the way that it runs there. */
Point path_place(const Path *path, double distance, Point *heading);
float path_length(const Path *path);
