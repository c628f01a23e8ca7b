/* How one walker picks its way: plain geometry, in its layer's pixels and in seconds. */
#pragma once

#include "world/mover.h"

/* Walkers choose a velocity this often, and go straight in between. */
#define STEERINGS_PER_SECOND 15
/* A walker sees others within at least this many spacings. */
#define STEERING_SIGHT 1.7F
/* To or from a finger, or out of something's way, it goes this many times its own speed. */
#define STEERING_HURRY 1.5F

typedef struct {
    Point way; /* to it: a unit vector */
    float distance;
    Point velocity;
} Neighbour;

/* A box, grown by `radius` all round. A circle is a box of no size. */
typedef struct {
    Point low, high;
    float radius;
} Obstacle;

typedef struct {
    Point at, velocity;
    Point wish; /* the velocity that it would have alone */
    float speed;
    float spacing;
    float berth; /* how far it keeps from obstacles */
    Limits limits;
    const Neighbour *neighbours;
    int neighbour_count;
    const Obstacle *obstacles;
    int obstacle_count;
} Walker;

/* How far ahead it begins to go round an obstacle. */
static inline float steering_foresight(float speed, float berth)
{
    return speed + 2 * berth;
}

/* Negative inside. */
float obstacle_distance(const Obstacle *obstacle, Point at);

/* Its next velocity: near the last, towards its wish, and into nobody and nothing. */
Point steering_choose(const Walker *walker);

/* `velocity`, slowed until a step at it is sure to bump into nothing, whatever the others do. */
Point steering_brake(const Walker *walker, Point velocity);
