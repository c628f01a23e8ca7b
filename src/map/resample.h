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
} Resampling;

/* The source pixels that `target` is made from. */
Rect resample_source(const Resampling *resampling, Rect target);

/* Takes `source`, which holds exactly those pixels. */
Picture *resample(const Resampling *resampling, Picture *source, Rect target);
