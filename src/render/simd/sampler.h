/* Reads a raster through a warp. */
#pragma once

#include "render/image_private.h"
#include "render/simd/colors.h"

/*
 * Coordinates here count from the corner of the raster's border, so that none is negative within
 * it. Far outside they may wrap round, which is why they are unsigned.
 */
typedef struct {
    uint32_t origin, per_x, per_y;
} SamplerAxis;

typedef struct {
    const uint32_t *corner;
    int stride;
    SamplerAxis u, v;
    Shorts last;
} Sampler;

/* Where LANES pixels come from. */
typedef struct {
    _Alignas(VECTOR_BYTES) uint32_t index[LANES];
    Pixels fractions; /* of the way across in the high half, and down in the low */
} Taps;

INLINE SamplerAxis sampler_axis(WarpAxis axis, int margin, bool filtered, int x, int y)
{
    const int64_t shift =
        (int64_t)(RASTER_BORDER - margin) * WARP_ONE + (filtered ? 0 : WARP_ONE / 2);
    return (SamplerAxis){(uint32_t)(warp_axis_at(axis, x, y) + shift), axis.per_x, axis.per_y};
}

/* Its origin is the warp's pixel (x, y). */
INLINE Sampler sampler_at(const Warp *warp, int x, int y)
{
    const Image *source = warp->source;
    const Raster *raster = &source->raster;
    const uint32_t last = (raster->height + RASTER_BORDER) << 16 | (raster->width + RASTER_BORDER);
    return (Sampler){.corner = raster_row(raster, -RASTER_BORDER) - RASTER_BORDER,
                     .stride = raster->stride,
                     .u = sampler_axis(warp->u, source->left, warp->filtered, x, y),
                     .v = sampler_axis(warp->v, source->top, warp->filtered, x, y),
                     .last = (Shorts)((Pixels){0} + last)};
}

/* The coordinates of the LANES pixels from the origin rightwards. */
typedef struct {
    Pixels u, v;
} Places;

INLINE Places first_places(const Sampler *sampler)
{
    return (Places){LANE_NUMBERS * sampler->u.per_x + sampler->u.origin,
                    LANE_NUMBERS * sampler->v.per_x + sampler->v.origin};
}

/* For the pixels from (x, y) rightwards. */
INLINE void find_taps(Taps *taps, const Sampler *sampler, Places first, unsigned x, unsigned y)
{
    const Pixels u = first.u + (sampler->u.per_x * x + sampler->u.per_y * y);
    const Pixels v = first.v + (sampler->v.per_x * x + sampler->v.per_y * y);
    const Shorts places = (Shorts)(u >> WARP_BITS | (v & -WARP_ONE));
    store(taps->index, index_within(places, sampler->last, sampler->stride));
    taps->fractions = u << WARP_BITS | (v & (WARP_ONE - 1));
}

INLINE Pixels sample(const Sampler *sampler, const Taps *taps, bool filtered)
{
#define LANE_PIXEL(i) sampler->corner[taps->index[i]]
    if (!filtered)
        return (Pixels){EACH_LANE(LANE_PIXEL)};
    return filter(sampler->corner, sampler->corner + sampler->stride, taps->index, taps->fractions);
}
