#pragma once

#include "art/picture.h"

/*
 * A copy at another size. Shrinking is bicubic; enlarging is bilinear, or repeats pixels unless
 * `smooth`. Edges keep their own colour, so that tiles meet without a seam.
 */
Picture *resample(const Picture *picture, Size size, bool smooth);
