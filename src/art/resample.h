/*
 * Scales pictures. Shrinking is bicubic and enlarging is bilinear. Edges keep their own colour, so
 * that tiles meet without a seam.
 */
#pragma once

#include "art/picture.h"

/* A copy at another size. Unless `smooth`, enlarging repeats pixels. */
Picture *resample(const Picture *picture, Size size, bool smooth);

/*
 * For one part of a huge picture. Each pixel depends only on its place in the whole, so parts that
 * are scaled apart fit together.
 */
typedef struct {
    double x, y; /* target pixels to a source pixel */
    bool smooth; /* false: the nearest pixel, even in shrinking */
    Rect bounds; /* of the whole source */
} Scaling;

/* The source pixels that `target` is made from. */
Rect scaling_source(const Scaling *scaling, Rect target);
/* `source` holds exactly those pixels. */
Picture *scaling_apply(const Scaling *scaling, const Picture *source, Rect target);
