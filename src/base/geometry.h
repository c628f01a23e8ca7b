/* Plain shapes. Size and Rect count whole pixels; Point, Extent and Box are continuous. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int width, height;
} Size;

typedef struct {
    int x, y, width, height;
} Rect;

typedef struct {
    float x, y;
} Point;

typedef struct {
    float width, height;
} Extent;

typedef struct {
    float x, y, width, height;
} Box;

#define RADIANS_PER_DEGREE ((float)(G_PI / 180))

static inline bool rect_is_empty(Rect rect)
{
    return rect.width <= 0 || rect.height <= 0;
}

static inline Rect rect_intersect(Rect a, Rect b)
{
    const int x = MAX(a.x, b.x);
    const int y = MAX(a.y, b.y);
    return (Rect){x, y, MAX(0, MIN(a.x + a.width, b.x + b.width) - x),
                  MAX(0, MIN(a.y + a.height, b.y + b.height) - y)};
}

static inline Rect rect_union(Rect a, Rect b)
{
    if (rect_is_empty(a) || rect_is_empty(b))
        return rect_is_empty(a) ? b : a;
    const int x = MIN(a.x, b.x);
    const int y = MIN(a.y, b.y);
    return (Rect){x, y, MAX(a.x + a.width, b.x + b.width) - x,
                  MAX(a.y + a.height, b.y + b.height) - y};
}

/* A size that gives only one side, or neither, keeps the shape of `natural`. */
static inline Extent extent_complete(Extent wanted, Extent natural)
{
    if (wanted.width > 0 && wanted.height > 0)
        return wanted;
    const float scale = fmaxf(wanted.width / natural.width, wanted.height / natural.height) ?: 1;
    return (Extent){natural.width * scale, natural.height * scale};
}

static inline bool box_contains(Box box, Point point)
{
    return point.x >= box.x && point.y >= box.y && point.x < box.x + box.width &&
           point.y < box.y + box.height;
}

/* Has no branch, since among neighbours the answer cannot be predicted. */
static inline bool box_overlaps(Box a, Box b)
{
    return (a.x < b.x + b.width) & (b.x < a.x + a.width) & (a.y < b.y + b.height) &
           (b.y < a.y + a.height);
}

static inline Point point_add(Point a, Point b)
{
    return (Point){a.x + b.x, a.y + b.y};
}

static inline Point point_subtract(Point a, Point b)
{
    return (Point){a.x - b.x, a.y - b.y};
}

static inline Point point_scale(Point point, float factor)
{
    return (Point){point.x * factor, point.y * factor};
}

static inline float point_dot(Point a, Point b)
{
    return a.x * b.x + a.y * b.y;
}

static inline float point_length(Point point)
{
    return sqrtf(point_dot(point, point));
}

static inline float point_distance(Point a, Point b)
{
    return hypotf(a.x - b.x, a.y - b.y);
}

static inline Point point_between(Point from, Point to, float fraction)
{
    return (Point){from.x + (to.x - from.x) * fraction, from.y + (to.y - from.y) * fraction};
}

/* The unit vector at an angle clockwise from +x. */
static inline Point point_from_angle(float degrees)
{
    return (Point){cosf(degrees * RADIANS_PER_DEGREE), sinf(degrees * RADIANS_PER_DEGREE)};
}

/* Turns a point about the origin by the angle of a unit vector. */
static inline Point point_turn(Point point, Point unit)
{
    return (Point){point.x * unit.x - point.y * unit.y, point.x * unit.y + point.y * unit.x};
}
