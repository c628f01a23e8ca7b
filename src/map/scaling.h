/*
 * Scales one part of a huge picture. Each pixel depends only on its place in the whole, so parts
 * that are scaled apart fit together with no seam.
 */
#pragma once

#include "art/picture.h"

typedef struct {
    double x, y; /* target pixels to a source pixel */
    bool smooth;
    Rect bounds; /* of the whole source, whose edge pixels count as going on for ever */
} Scaling;

/* The source pixels that `target` is made from. */
Rect scaling_source(const Scaling *scaling, Rect target);

/* Takes `source`, which holds exactly those pixels. */
Picture *scaling_apply(const Scaling *scaling, Picture *source, Rect target);
