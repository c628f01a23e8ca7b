/* Turns what a camera stored sideways upright. */
#pragma once

#include <stdbool.h>

#include "art/picture.h"

/* How the stored rows and columns map to upright ones: first transposed, then flipped. */
typedef struct {
    bool transposed, flip_x, flip_y;
} Orientation;

/* From the value of the TIFF and EXIF tag, 1 to 8. */
Orientation orientation_from_tag(uint32_t value);
/* From an EXIF block, which starts at its TIFF header. */
Orientation orientation_from_exif(const uint8_t *tiff, size_t length);

static inline bool orientation_is_upright(Orientation orientation)
{
    return !orientation.transposed && !orientation.flip_x && !orientation.flip_y;
}

/* From the stored size to the upright one, or back. */
static inline Size orientation_size(Orientation orientation, Size size)
{
    return orientation.transposed ? (Size){size.height, size.width} : size;
}

/* Puts the stored row `index` in its place in an upright picture. */
void orientation_place_row(Orientation orientation, Picture *upright, int index,
                           const uint32_t *row);
/* Takes `stored`. */
Picture *orientation_apply(Orientation orientation, Picture *stored);
