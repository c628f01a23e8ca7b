#include "world/mover.h"

#include "base/limits.h"

#define DRIFT_PERIOD_USEC (50 * USEC_PER_MSEC)
/* Stands for "never" in seconds, without overflowing as microseconds. */
#define LONGEST_SECONDS 1e9

void mover_init(Mover *mover, Point at, uint64_t seed)
{
    *mover = (Mover){.origin = at, .limits = LIMITS_NONE, .random = {seed}};
    mover->drift_random.state = random_next(&mover->random);
}

static Range limit_axis(float start, float length, float outline_start, float outline_length)
{
    if (outline_length > length)
        return (Range){start + length / 2, start + length / 2};
    return (Range){start - outline_start, start + length - outline_start - outline_length};
}

Limits limits_inside(Box area, Box outline)
{
    const Range x = limit_axis(area.x, area.width, outline.x, outline.width);
    const Range y = limit_axis(area.y, area.height, outline.y, outline.height);
    return (Limits){{x.low, y.low}, {x.high, y.high}};
}

static Range cover_axis(float start, float length, float outline_start, float outline_length)
{
    if (length == 0 || outline_length <= length)
        return limit_axis(start, length, outline_start, outline_length);
    return (Range){start + length - outline_start - outline_length, start - outline_start};
}

Limits limits_covering(Box area, Box outline)
{
    const Range x = cover_axis(area.x, area.width, outline.x, outline.width);
    const Range y = cover_axis(area.y, area.height, outline.y, outline.height);
    return (Limits){{x.low, y.low}, {x.high, y.high}};
}

static void face(Mover *mover, float heading_x)
{
    if (mover->motion->face && heading_x != 0)
        mover->mirrored = heading_x < 0;
}

static int64_t usec_to_cover(double distance, double speed)
{
    return speed > 0 ? usec_from_seconds(MIN(distance / speed, LONGEST_SECONDS)) : USEC_NEVER;
}

static Point place_on_stretch(const Mover *mover, int64_t now_usec)
{
    const float seconds = (float)(now_usec - mover->start_usec) * 1e-6F;
    return limits_confine(&mover->limits, (Point){mover->origin.x + mover->velocity.x * seconds,
                                                  mover->origin.y + mover->velocity.y * seconds});
}

/* Turns away from an edge that it stands at. Returns the time until it meets the one ahead. */
static int64_t aim_within(float at, float *velocity, float low, float high)
{
    const float edge_pixels = 0.01F;
    if (high - low <= edge_pixels)
        *velocity = 0;
    else if (*velocity < 0 ? at - low <= edge_pixels : high - at <= edge_pixels)
        *velocity = -*velocity;
    return usec_to_cover(*velocity < 0 ? at - low : high - at, fabsf(*velocity));
}

static void begin_leg(Mover *mover, Point at, int64_t now_usec)
{
    const Motion *const motion = mover->motion;
    const Limits *const limits = &mover->limits;
    const float speed = random_in(&mover->random, motion->speed);
    const float chance = random_fraction(&mover->random);
    const Point way =
        motion->any_direction ? point_from_angle(360 * chance) : (Point){chance < 0.5F ? -1 : 1, 0};
    mover->origin = at;
    mover->velocity = (Point){way.x * speed, way.y * speed};

    const int64_t leg_usec = usec_from_seconds(random_in(&mover->random, motion->leg_seconds));
    const int64_t x_usec = aim_within(at.x, &mover->velocity.x, limits->low.x, limits->high.x);
    const int64_t y_usec = aim_within(at.y, &mover->velocity.y, limits->low.y, limits->high.y);
    mover->start_usec = now_usec;
    mover->end_usec = now_usec + MAX(MIN(leg_usec, MIN(x_usec, y_usec)), LIMIT_MIN_PERIOD_USEC);
    face(mover, mover->velocity.x);
}

static void drift(Mover *mover)
{
    /* Arithmetic rather than a branch, which would be guessed wrong half the time. */
    const float sign = (float)((int)(random_next(&mover->drift_random) & 2) - 1);
    const float step = sign * mover->motion->drift;
    const float y = mover->origin.y + step;
    const bool fits = y >= mover->limits.low.y && y <= mover->limits.high.y;
    mover->origin.y =
        G_LIKELY(fits) ? y : limits_confine(&mover->limits, (Point){0, y - 2 * step}).y;
    mover->next_drift_usec += DRIFT_PERIOD_USEC;
}

static Point place_wandering(Mover *mover, int64_t now_usec)
{
    while (mover->next_drift_usec <= now_usec)
        drift(mover);
    while (mover->end_usec <= now_usec)
        begin_leg(mover, place_on_stretch(mover, mover->end_usec), mover->end_usec);
    return place_on_stretch(mover, now_usec);
}

static Point fall_velocity(const Mover *mover, int64_t now_usec)
{
    const float seconds = (float)usec_to_seconds(now_usec - mover->start_usec);
    return (Point){mover->velocity.x + mover->gravity.x * seconds,
                   mover->velocity.y + mover->gravity.y * seconds};
}

static Point place_falling(Mover *mover, int64_t now_usec)
{
    const double t = usec_to_seconds(now_usec - mover->start_usec);
    const Point at = {
        (float)(mover->origin.x + (mover->velocity.x + mover->gravity.x * t / 2) * t),
        (float)(mover->origin.y + (mover->velocity.y + mover->gravity.y * t / 2) * t)};
    face(mover, fall_velocity(mover, now_usec).x);
    return limits_confine(&mover->limits, at);
}

float path_length(const Path *path)
{
    return path->distances[path->point_count - !path->repeat];
}

/* The index of the side that holds `distance`. */
static int path_side(const Path *path, double distance)
{
    int low = 0;
    for (int high = path->point_count - !path->repeat - 1; low < high;) {
        const int middle = (low + high + 1) / 2;
        if (path->distances[middle] <= distance)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

Point path_place(const Path *path, double distance, Point *heading)
{
    const float length = path_length(path);
    if (length <= 0)
        return path->points[0];
    distance = path->repeat ? fmod(distance, length) : MIN(distance, length);
    const int side = path_side(path, distance);
    const Point from = path->points[side];
    const Point to = path->points[(side + 1) % path->point_count];
    const float side_length = path->distances[side + 1] - path->distances[side];
    if (heading)
        *heading = (Point){to.x - from.x, to.y - from.y};
    return side_length > 0
               ? point_between(from, to, (float)((distance - path->distances[side]) / side_length))
               : to;
}

/* It goes from wherever it was to the path's first point, and on from there. */
static Point place_on_path(Mover *mover, int64_t now_usec)
{
    const Path *const path = &mover->motion->path;
    const double distance = mover->speed * usec_to_seconds(now_usec - mover->start_usec);
    const float lead_in = point_distance(mover->origin, path->points[0]);
    Point heading = {path->points[0].x - mover->origin.x, 0};
    const Point at = distance < lead_in ? point_between(mover->origin, path->points[0],
                                                        (float)(distance / lead_in))
                                        : path_place(path, distance - lead_in, &heading);
    /* On an upright side it faces right, so that facing never depends on an earlier frame. */
    face(mover, heading.x < 0 ? -1 : 1);
    return limits_confine(&mover->limits, at);
}

float mover_progress(const Mover *mover, int64_t now_usec)
{
    if (!mover_is_moving(mover, now_usec))
        return 1;
    const float left =
        (float)(mover->end_usec - now_usec) / (float)(mover->end_usec - mover->start_usec);
    return 1 - left * left;
}

Point mover_place(Mover *mover, int64_t now_usec)
{
    switch (mover->type) {
    case MOTION_WANDER:
        return place_wandering(mover, now_usec);
    case MOTION_FALL:
        return place_falling(mover, now_usec);
    case MOTION_PATH:
        return place_on_path(mover, now_usec);
    case MOTION_FOLLOW:
        return mover_is_moving(mover, now_usec) ? place_on_stretch(mover, now_usec) : mover->target;
    case MOTION_RETURN:
        return mover_is_moving(mover, now_usec)
                   ? point_between(mover->origin, mover->target, mover_progress(mover, now_usec))
                   : mover->target;
    case MOTION_DRAG:
    case MOTION_STILL:
    case MOTION_RIDE:
        break;
    }
    return mover->origin;
}

static Point random_vector(Random *random, Range x, Range y)
{
    const float first = random_in(random, x);
    return (Point){first, random_in(random, y)};
}

static void start_fall(Mover *mover, Point turn)
{
    const Motion *const motion = mover->motion;
    Random *const random = &mover->random;
    mover->velocity =
        point_turn(random_vector(random, motion->velocity_x, motion->velocity_y), turn);
    mover->gravity = point_turn(random_vector(random, motion->gravity_x, motion->gravity_y), turn);
    if (mover->velocity.x != 0 || mover->velocity.y != 0 || mover->gravity.x != 0 ||
        mover->gravity.y != 0)
        mover->end_usec = USEC_NEVER;
}

void mover_start(Mover *mover, const Motion *motion, Point at, Point turn, int64_t now_usec)
{
    mover->motion = motion;
    mover->type = motion->type;
    mover->origin = mover->target = at = limits_confine(&mover->limits, at);
    mover->start_usec = mover->end_usec = now_usec;

    if (motion->type == MOTION_FALL) {
        start_fall(mover, turn);
    } else if (motion->type == MOTION_WANDER) {
        const bool drifts = motion->drift != 0 && !motion->any_direction;
        mover->next_drift_usec = drifts ? now_usec + DRIFT_PERIOD_USEC : USEC_NEVER;
        begin_leg(mover, at, now_usec);
    } else if (motion->type == MOTION_FOLLOW) {
        mover->speed = random_in(&mover->random, motion->speed);
    } else if (motion->type == MOTION_PATH) {
        const Path *const path = &motion->path;
        const float length = point_distance(at, path->points[0]) + path_length(path);
        mover->speed = random_in(&mover->random, motion->speed);
        mover->end_usec += path->repeat ? USEC_NEVER : usec_to_cover(length, mover->speed);
    }
}

void mover_aim(Mover *mover, const Point *target, int64_t now_usec)
{
    const Point at = mover_place(mover, now_usec);
    mover->origin = at;
    mover->target = target ? limits_confine(&mover->limits, *target) : at;
    mover->start_usec = mover->end_usec = now_usec;
    face(mover, mover->target.x - at.x);

    const float distance = point_distance(at, mover->target);
    if (mover->speed > 0 && distance > 0) {
        mover->velocity = (Point){(mover->target.x - at.x) / distance * mover->speed,
                                  (mover->target.y - at.y) / distance * mover->speed};
        mover->end_usec += usec_to_cover(distance, mover->speed);
    }
}

void mover_return(Mover *mover, Point home, int64_t duration_usec)
{
    mover->target = limits_confine(&mover->limits, home);
    mover->end_usec = mover->start_usec + duration_usec;
    face(mover, mover->target.x - mover->origin.x);
}

float mover_put(Mover *mover, Point at)
{
    const Point from = mover->origin;
    mover->origin = limits_confine(&mover->limits, at);
    face(mover, mover->origin.x - from.x);
    return point_distance(from, mover->origin);
}

void mover_steer(Mover *mover, Point at, Point velocity, bool leftward, int64_t now_usec)
{
    mover->origin = at;
    mover->velocity = velocity;
    mover->start_usec = now_usec;
    mover->end_usec = mover->next_drift_usec = USEC_NEVER;
    face(mover, leftward ? -1 : 1);
}

static bool heads_outward(float velocity, float gravity)
{
    return velocity >= 0 && gravity >= 0 && velocity + gravity > 0;
}

bool mover_has_escaped(const Mover *mover, Box bounds, Box region, int64_t now_usec)
{
    const Point velocity = fall_velocity(mover, now_usec);
    const Point gravity = mover->gravity;
    return (bounds.x >= region.x + region.width && heads_outward(velocity.x, gravity.x)) ||
           (bounds.y >= region.y + region.height && heads_outward(velocity.y, gravity.y)) ||
           (bounds.x + bounds.width <= region.x && heads_outward(-velocity.x, -gravity.x)) ||
           (bounds.y + bounds.height <= region.y && heads_outward(-velocity.y, -gravity.y));
}
