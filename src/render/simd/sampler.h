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
    Ints last_u, last_v;
} Sampler;

INLINE SamplerAxis sampler_axis(WarpAxis axis, int margin, bool filtered, int x, int y)
{
    const int64_t shift = (int64_t)(1 - margin) * WARP_ONE + (filtered ? 0 : WARP_ONE / 2);
    return (SamplerAxis){(uint32_t)(warp_axis_at(axis, x, y) + shift), axis.per_x, axis.per_y};
}

/* Its origin is the warp's pixel (x, y). */
INLINE Sampler sampler_at(const Warp *warp, int x, int y)
{
    const Image *source = warp->source;
    const Raster *raster = &source->raster;
    return (Sampler){.corner = raster_row(raster, -1) - 1,
                     .stride = raster->stride,
                     .u = sampler_axis(warp->u, source->left, warp->filtered, x, y),
                     .v = sampler_axis(warp->v, source->top, warp->filtered, x, y),
                     .last_u = (Ints){0} + (raster->width + 1) * WARP_ONE,
                     .last_v = (Ints){0} + (raster->height + 1) * WARP_ONE};
}

INLINE Ints sampler_coordinates(SamplerAxis axis, int x, int y, Ints last)
{
    const uint32_t first = axis.origin + axis.per_x * x + axis.per_y * y;
    return clamp((Ints)(LANE_NUMBERS * axis.per_x + first), (Ints){0}, last);
}

/* From bytes `a` towards bytes `b` by `share` / 256, times 256. */
INLINE Words between(Words a, Words b, Words share)
{
    return (a << 8) + (b - a) * share;
}

/* The top eight bits of each fraction, in both words of its lane. */
INLINE Words shares_of(Ints coordinates)
{
    const Words fractions = (Words)((Pixels)coordinates << 16) >> 8;
    return __builtin_shufflevector(fractions, fractions, EACH_LANE(LANE_HIGH_WORDS));
}

INLINE Pixels filter(const Sampler *sampler, Ints index, Words across, Words down)
{
    Words even[2];
    Words odd[2];
    UNROLLED
    for (int row = 0; row < 2; row++) {
        Pixels left;
        Pixels right;
        gather_pairs(sampler->corner + row * sampler->stride, index, &left, &right);
        even[row] = between((Words)left & 0xff, (Words)right & 0xff, across) >> 8;
        odd[row] = between((Words)left >> 8, (Words)right >> 8, across) >> 8;
    }
    /* The first pass rounded down, so the second rounds up. */
    return (Pixels)((between(even[0], even[1], down) + 0xff) >> 8 |
                    ((between(odd[0], odd[1], down) + 0xff) & 0xff00));
}

/* The LANES pixels from (x, y) rightwards. */
INLINE Pixels sample(const Sampler *sampler, int x, int y, bool filtered)
{
    const Ints u = sampler_coordinates(sampler->u, x, y, sampler->last_u);
    const Ints v = sampler_coordinates(sampler->v, x, y, sampler->last_v);
    const Ints index = (v >> WARP_BITS) * sampler->stride + (u >> WARP_BITS);
    return filtered ? filter(sampler, index, shares_of(u), shares_of(v))
                    : gather(sampler->corner, index);
}
