/* Reads a raster through a warp. */
#pragma once

#include "render/image_private.h"
#include "render/simd/vector.h"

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
    Pixels across, down; /* shares */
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

INLINE Pixels sampler_coordinates(SamplerAxis axis, int x, int y)
{
    return LANE_NUMBERS * axis.per_x + (axis.origin + axis.per_x * x + axis.per_y * y);
}

/* For the pixels from (x, y) rightwards. */
INLINE void find_taps(Taps *taps, const Sampler *sampler, int x, int y)
{
    const Pixels u = sampler_coordinates(sampler->u, x, y);
    const Pixels v = sampler_coordinates(sampler->v, x, y);
    const Shorts places = (Shorts)(u >> WARP_BITS | (v & -WARP_ONE));
    store(taps->index, index_within(places, sampler->last, sampler->stride));
    taps->across = shares_from_second_bytes(u);
    taps->down = shares_from_second_bytes(v);
}

INLINE Pixels sample(const Sampler *sampler, const Taps *taps, bool filtered)
{
    if (!filtered)
        return gather(sampler->corner, taps->index);
    Pixels rows[2];
    UNROLLED
    for (int row = 0; row < 2; row++) {
        Pixels left;
        Pixels right;
        gather_pairs(sampler->corner + row * sampler->stride, taps->index, &left, &right);
        rows[row] = mix(left, right, taps->across, 0);
    }
    /* The first pass rounded down, so the second rounds up. */
    return mix(rows[0], rows[1], taps->down, 0xff);
}
