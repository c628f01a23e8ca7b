/* Where in a raster a warp looks. */
#pragma once

#include <assert.h>

#include "render/image_private.h"
#include "render/simd/vector.h"

static_assert(WARP_BITS == 16, "a coordinate's halves are its pixel and its fraction");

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
    const uint64_t *pairs; /* if these are read instead, `stride` and `last` go down the columns */
} Sampler;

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

INLINE void sampler_use_pairs(Sampler *sampler, const uint64_t *pairs)
{
    const Pixels last = (Pixels)sampler->last;
    sampler->pairs = pairs;
    sampler->stride = sampler->last[1] + RASTER_BORDER;
    sampler->last = (Shorts)(last << 16 | last >> 16);
}

/* Where LANES pixels come from. */
typedef struct {
    _Alignas(VECTOR_BYTES) uint32_t offsets[LANES];
    Pixels fractions; /* as `filter` takes them */
} Taps;

INLINE void find_taps(Taps *taps, const Sampler *sampler, Pixels u, Pixels v)
{
    const Shorts places =
        (Shorts)(sampler->pairs ? join_high_halves(v, u) : join_high_halves(u, v));
    store(taps->offsets, offsets_within(places, sampler->last, sampler->stride));
    taps->fractions = join_low_halves(v, u);
}

/* The coordinates of the LANES pixels from column `x` of the first row. */
INLINE Pixels lane_offsets(SamplerAxis axis, int x)
{
    return (LANE_NUMBERS + x) * axis.per_x + axis.origin;
}

/* The coordinate at which each of a tile's first LANES spans starts, from that of the first. */
INLINE Pixels span_offsets(SamplerAxis axis)
{
    return (LANE_NUMBERS >> 1) * axis.per_y + (-(LANE_NUMBERS & 1) & (SPAN_WIDTH * axis.per_x));
}
