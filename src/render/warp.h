/* The geometry of a mirrored, scaled or turned image. */
#pragma once

#include "render/draw_list.h"

#define WARP_BITS 16
#define WARP_ONE (1 << WARP_BITS)

/* One coordinate of the source, in 1/WARP_ONE of a pixel, as a function of the pixel drawn. */
typedef struct {
    int64_t origin;
    int32_t per_x, per_y;
} WarpAxis;

/*
 * Pixels drawn are counted, on the panel, from where the image's corner would be with no angle and
 * a scale of 1. That corner is always on a whole pixel, so moving an item does not change its
 * pixels, and they can be cached. PixelSource coordinates count from the centre of the first pixel
 * of the untrimmed `source`.
 */
typedef struct {
    Image *source; /* the item's image, halved `halvings` times */
    int halvings;
    WarpAxis u, v;
    bool filtered; /* false: the nearest pixel */
    Rect bounds;   /* holds every pixel that is not clear */
} Warp;

/* False if there is nothing to see. */
bool warp_for_item(Warp *warp, const DrawItem *item, Rotation rotation, bool smooth);
/* Whether it leaves the image as it is. */
bool warp_is_identity(const Warp *warp);
uint64_t warp_hash(const Warp *warp);

static inline int64_t warp_axis_at(WarpAxis axis, int x, int y)
{
    return axis.origin + (int64_t)axis.per_x * x + (int64_t)axis.per_y * y;
}
