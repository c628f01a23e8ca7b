/* What the rest of the renderer knows of an image. */
#pragma once

#include <stdatomic.h>

#include "render/image.h"
#include "render/raster.h"

struct Image {
    Raster raster; /* clear margins trimmed off; may be empty */
    Silhouette silhouette;
    int left, top;           /* the margins, in the panel's orientation */
    Size size;               /* upright and untrimmed */
    uint64_t name;           /* a hash that, unlike the address, no later image has */
    Image *_Atomic half;     /* made on first use */
    uint64_t *_Atomic pairs; /* the same */
    void *memory;            /* or what stands for it, if it is lent */
    GDestroyNotify release;
    atomic_int references;
};

/* With its pixels left to fill. `part` gives the margins and the trimmed size. */
Image *image_new(Rect part, bool opaque);
/* Each pixel is the mean of four. Lives as long as `image`, and has no `size`. */
Image *image_half(Image *image);
/* Its raster_pairs, which live as long as `image`. NULL if it is too large to gain by them. */
const uint64_t *image_pairs(Image *image);

/* Where a part of an upright picture of size `whole` lies once the picture is turned. */
static inline Rect rect_turn(Rect rect, Size whole, Rotation rotation)
{
    const int right = whole.width - rect.x - rect.width;
    const int bottom = whole.height - rect.y - rect.height;
    switch (rotation) {
    case ROTATION_90:
        return (Rect){bottom, rect.x, rect.height, rect.width};
    case ROTATION_180:
        return (Rect){right, bottom, rect.width, rect.height};
    case ROTATION_270:
        return (Rect){rect.y, right, rect.height, rect.width};
    default:
        return rect;
    }
}
