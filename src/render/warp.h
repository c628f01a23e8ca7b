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

/* On the panel, the points within `reach` across of the line x = start + slope × y. */
typedef struct {
    float start, slope, reach;
} Band;

/* On the panel: a turned rectangle, which is where two bands cross, and a circle. */
typedef struct {
    Band bands[2];
    Point centre;
    float radius;
} Footprint;

/*
 * Pixels drawn are counted, on the panel, from where the image's corner would be with no angle and
 * a scale of 1. That corner is always on a whole pixel, so moving an item does not change its
 * pixels, and they can be cached. Source coordinates count from the centre of the first pixel
 * of the untrimmed `source`.
 */
typedef struct {
    Image *source; /* the item's image, halved `halvings` times */
    int halvings;
    WarpAxis u, v;
    bool filtered; /* false: the nearest pixel */
    Rect bounds;   /* holds every pixel that is not clear */
    /* See warp_place. All that shows is in both shapes of `shown`; all in either of `opaque` is. */
    Footprint shown, opaque;
} Warp;

/* Where an item's x axis points, and its length. */
typedef struct {
    double x, y;
} ItemAxis;

/* No pixel moves by more than a fifth of one, and items that are nearly alike become the same. */
ItemAxis warp_rounded_axis(const DrawItem *item);
/* Equal for items that give the same pixels on one panel, wherever they are. */
uint64_t warp_hash(const DrawItem *item, ItemAxis axis, bool smooth);
/* False if there is nothing to see. */
bool warp_for_item(Warp *warp, const DrawItem *item, ItemAxis axis, Rotation rotation, bool smooth);
/* Finds its footprints, with its origin at (x, y) on the panel. */
void warp_place(Warp *warp, int x, int y);
/* Whether it leaves the image as it is. */
bool warp_is_identity(const Warp *warp);

/* Smoothly, and with steps of a pixel and a half at most. That is far quicker than turning. */
static inline bool warp_only_scales(const Warp *warp)
{
    return warp->filtered && !warp->u.per_y && !warp->v.per_x &&
           abs(warp->u.per_x) <= 3 * WARP_ONE / 2;
}

static inline int64_t warp_axis_at(WarpAxis axis, int x, int y)
{
    return axis.origin + (int64_t)axis.per_x * x + (int64_t)axis.per_y * y;
}
