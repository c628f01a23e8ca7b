#include "world/steering.h"

#define STEP_SECONDS (1.0F / STEERINGS_PER_SECOND)
/* The share of the way from its velocity to the one it wants that a walker goes at each step. */
#define AGILITY 0.3F
/* A gap is closed, or an overlap opened, in no less than this. */
#define CLOSING_SECONDS 0.25F
/* The share of their spacing that two walkers may squeeze down to. */
#define LEAST_SPACING 0.85F

typedef struct {
    Point outward; /* a unit vector */
    float distance;
} Bearing;

static Point left_of(Point way)
{
    return (Point){way.y, -way.x};
}

static Bearing bearing_from(const Obstacle *obstacle, Point at)
{
    const Point middle = point_between(obstacle->low, obstacle->high, 0.5F);
    const Point sign = {at.x < middle.x ? -1 : 1, at.y < middle.y ? -1 : 1};
    const Point past = {MAX(obstacle->low.x - at.x, at.x - obstacle->high.x),
                        MAX(obstacle->low.y - at.y, at.y - obstacle->high.y)};
    if (past.x > 0 && past.y > 0) {
        const float distance = point_length(past);
        return (Bearing){{sign.x * past.x / distance, sign.y * past.y / distance},
                         distance - obstacle->radius};
    }
    return past.x > past.y ? (Bearing){{sign.x, 0}, past.x - obstacle->radius}
                           : (Bearing){{0, sign.y}, past.y - obstacle->radius};
}

float obstacle_distance(const Obstacle *obstacle, Point at)
{
    return bearing_from(obstacle, at).distance;
}

/* With the walker's berth, and drawn far out past any edge that leaves no room to pass. */
static Obstacle as_seen_by(const Walker *walker, Obstacle obstacle)
{
    const Limits *const limits = &walker->limits;
    const float radius = obstacle.radius += walker->berth;
    const Point span = point_subtract(limits->high, limits->low);
    const Point middle = point_between(obstacle.low, obstacle.high, 0.5F);
    const float far = span.x + span.y + 2 * radius;
    if (obstacle.low.x - radius < limits->low.x && middle.x < limits->high.x + 1)
        obstacle.low.x -= far;
    if (obstacle.high.x + radius > limits->high.x && middle.x > limits->low.x - 1)
        obstacle.high.x += far;
    if (obstacle.low.y - radius < limits->low.y && middle.y < limits->high.y + 1)
        obstacle.low.y -= far;
    if (obstacle.high.y + radius > limits->high.y && middle.y > limits->low.y - 1)
        obstacle.high.y += far;
    return obstacle;
}

/* Bends `wish` along the obstacle's edge, the more the nearer it is, by the shorter way round. */
static Point go_round(const Walker *walker, const Obstacle *obstacle, Point wish)
{
    const Bearing bearing = bearing_from(obstacle, walker->at);
    if (bearing.distance < -walker->berth / 2)
        return point_scale(bearing.outward, walker->speed * STEERING_HURRY);
    const float foresight = steering_foresight(walker->speed, walker->berth);
    if (bearing.distance >= foresight || point_dot(wish, bearing.outward) >= 0)
        return wish;

    const float pace = point_length(wish);
    const Point left = left_of(point_scale(wish, 1 / pace));
    const Point half = point_scale(point_subtract(obstacle->high, obstacle->low), 0.5F);
    const float aside = point_dot(point_subtract(walker->at, point_add(obstacle->low, half)), left);
    if (fabsf(aside) >= fabsf(left.x) * half.x + fabsf(left.y) * half.y + obstacle->radius)
        return wish;
    const Point along = point_scale(left_of(bearing.outward), aside > 0 ? -pace : pace);
    const Point bent = point_between(wish, along, MIN(1 - bearing.distance / foresight, 1));
    const float bent_pace = point_length(bent);
    return bent_pace > 0 ? point_scale(bent, pace / bent_pace) : along;
}

/* Steps aside from those that it is catching up with, or meeting. */
static Point give_way(const Walker *walker, Point wish)
{
    const float pace = point_length(wish);
    if (pace == 0)
        return wish;
    const Point ahead = point_scale(wish, 1 / pace);
    const Point left = left_of(ahead);
    const float per_spacing = 1 / walker->spacing;
    float swerve = 0;
    for (int i = 0; i < walker->neighbour_count; i++) {
        const Neighbour *const other = &walker->neighbours[i];
        const Point way = point_scale(other->way, other->distance * per_spacing);
        const float aside = point_dot(way, left);
        const float closing = pace - point_dot(other->velocity, ahead);
        const bool in_the_way = (point_dot(way, ahead) > 0) & (fabsf(aside) < 1) & (closing > 0);
        swerve -= (float)in_the_way * copysignf(closing * (1.2F - fabsf(aside)), aside);
    }
    const Point bent = point_add(wish, point_scale(left, CLAMP(swerve, -pace, pace)));
    return point_scale(bent, pace / point_length(bent));
}

/* Takes from `velocity` whatever is more than `most` along the unit vector `way`. */
static Point limit_along(Point velocity, Point way, float most)
{
    const float excess = point_dot(velocity, way) - most;
    /* MAX(excess, 0), which the compiler would make a branch. */
    return point_subtract(velocity, point_scale(way, (excess + fabsf(excess)) / 2));
}

/* From one that is too near, it backs off at up to `retreat`. */
static Point keep_distance(const Walker *walker, Point velocity, float retreat)
{
    for (int i = 0; i < walker->neighbour_count; i++) {
        const Neighbour *const other = &walker->neighbours[i];
        /* One that is walking away may be followed, but might stop. */
        const float receding = point_dot(other->velocity, other->way);
        const float most = (other->distance - walker->spacing) * (1 / CLOSING_SECONDS) +
                           (receding + fabsf(receding)) * 0.4F;
        velocity = limit_along(velocity, other->way, MAX(most, -retreat));
    }
    return velocity;
}

static Point keep_within(const Walker *walker, Point velocity)
{
    const Point least =
        point_scale(point_subtract(walker->limits.low, walker->at), STEERINGS_PER_SECOND);
    const Point most =
        point_scale(point_subtract(walker->limits.high, walker->at), STEERINGS_PER_SECOND);
    return (Point){CLAMP(velocity.x, least.x, most.x), CLAMP(velocity.y, least.y, most.y)};
}

static Point keep_out(const Walker *walker, Point velocity)
{
    for (int i = 0; i < walker->obstacle_count; i++) {
        const Obstacle obstacle = as_seen_by(walker, walker->obstacles[i]);
        const Bearing bearing = bearing_from(&obstacle, walker->at);
        velocity = limit_along(velocity, point_scale(bearing.outward, -1),
                               MAX(bearing.distance, 0) / CLOSING_SECONDS);
    }
    return velocity;
}

Point steering_choose(const Walker *walker)
{
    Point wish = walker->wish;
    for (int i = 0; i < walker->obstacle_count; i++) {
        const Obstacle obstacle = as_seen_by(walker, walker->obstacles[i]);
        wish = go_round(walker, &obstacle, wish);
    }
    if (walker->neighbour_count)
        wish = give_way(walker, wish);

    wish = keep_within(walker, keep_distance(walker, wish, walker->speed));
    /* It is slow to take up a new way, but not to keep clear. */
    Point velocity = keep_distance(walker, point_between(walker->velocity, wish, AGILITY), 0);
    const float pace = point_length(velocity);
    const float top_pace = walker->speed * STEERING_HURRY;
    if (pace > top_pace)
        velocity = point_scale(velocity, top_pace / pace);
    return keep_within(walker, keep_out(walker, velocity));
}

Point steering_brake(const Walker *walker, Point velocity)
{
    const Point step = point_scale(velocity, STEP_SECONDS);
    float share = 1;
    for (int i = 0; i < walker->neighbour_count; i++) {
        const float distance = walker->neighbours[i].distance;
        const float approach = point_dot(step, walker->neighbours[i].way);
        /* Each of the two may take half of the gap. Some is always left, to edge out of a crush. */
        const float gap = MAX(distance - LEAST_SPACING * walker->spacing, distance * 0.02F);
        if (share * approach > gap / 2)
            share = gap / 2 / approach;
    }
    const Point next = point_add(walker->at, point_scale(step, share));
    for (int i = 0; i < walker->obstacle_count; i++) {
        if (obstacle_distance(&walker->obstacles[i], next) < 0 &&
            obstacle_distance(&walker->obstacles[i], walker->at) >= 0)
            return (Point){0, 0};
    }
    return point_scale(velocity, share);
}
