/* Reads a raster through a warp. */
#include "render/simd/colors.h"
#include "render/simd/sampler.h"
#include "render/simd/simd.h"

#define TILE_SPANS (2 * TILE_HEIGHT)

INLINE Pixels sample(const Sampler *sampler, const Taps *taps, bool filtered)
{
    const char *const upper = (const char *)sampler->corner;
#define LANE_PIXEL(i) *(const uint32_t *)(upper + taps->offsets[i])
    if (!filtered)
        return (Pixels){EACH_LANE(LANE_PIXEL)};
#ifdef FILTERS_PAIRS
    if (sampler->pairs)
        return filter_pairs(sampler->pairs, taps->offsets, taps->fractions);
#endif
    return filter(upper, (const char *)(sampler->corner + sampler->stride), taps->offsets,
                  taps->fractions);
}

INLINE void list_span_offsets(SamplerAxis axis, uint32_t offsets[TILE_SPANS])
{
    Pixels next = span_offsets(axis);
    UNROLLED
    for (int span = 0; span < TILE_SPANS; span += LANES, next += axis.per_y * (LANES / 2))
        store(offsets + span, next);
}

INLINE const Taps *sample_spans(Tile *tile, const Sampler *sampler, const Taps *taps, Spans spans,
                                bool filtered, bool blends)
{
    for (Spans left = spans_to_visit(spans); left; left &= left - 1) {
        Pixels pixels[SPAN_VECTORS];
        UNROLLED
        for (int i = 0; i < SPAN_VECTORS; i++)
            pixels[i] = sample(sampler, taps++, filtered);
        put_sampled(tile, pixels, lowest_bit(left), blends);
    }
    return taps;
}

/* In two passes, so that no load waits on the arithmetic that finds its address. */
INLINE void warp_spans(Tile *tile, Sampler sampler, Spans copied, Spans blended, bool filtered)
{
    uint32_t u_offsets[TILE_SPANS];
    uint32_t v_offsets[TILE_SPANS];
    list_span_offsets(sampler.u, u_offsets);
    list_span_offsets(sampler.v, v_offsets);
    Taps all_taps[TILE_SPANS * SPAN_VECTORS];
    Taps *next = all_taps;
    for (int set = 0; set < 2; set++) {
        for (Spans left = spans_to_visit(set ? blended : copied); left; left &= left - 1) {
            const unsigned span = lowest_bit(left);
            UNROLLED
            for (int i = 0; i < SPAN_WIDTH; i += LANES)
                find_taps(next++, &sampler, lane_offsets(sampler.u, i) + u_offsets[span],
                          lane_offsets(sampler.v, i) + v_offsets[span]);
        }
    }
    const Taps *rest = sample_spans(tile, &sampler, all_taps, copied, filtered, false);
    sample_spans(tile, &sampler, rest, blended, filtered, true);
}

void SIMD(kernel_warp_spans)(const Warp *warp, int x, int y, Spans copied, Spans blended,
                             Tile *tile)
{
    Sampler sampler = sampler_at(warp, x, y);
    if (!warp->filtered) {
        warp_spans(tile, sampler, copied, blended, false);
        return;
    }
#ifdef FILTERS_PAIRS
    const uint64_t *const pairs = image_pairs(warp->source);
    if (pairs) {
        sampler_use_pairs(&sampler, pairs);
        warp_spans(tile, sampler, copied, blended, true);
        return;
    }
#endif
    warp_spans(tile, sampler, copied, blended, true);
}

void SIMD(kernel_warp)(const Raster *to, const Warp *warp, uint32_t tint)
{
    const Sampler sampler = sampler_at(warp, warp->bounds.x, warp->bounds.y);
    for (int y = 0; y < to->height; y++) {
        uint32_t *row = raster_row(to, y);
        for (int x = 0; x < to->width; x += LANES) {
            Taps taps;
            find_taps(&taps, &sampler, lane_offsets(sampler.u, x) + sampler.u.per_y * y,
                      lane_offsets(sampler.v, x) + sampler.v.per_y * y);
            store(row + x, sample(&sampler, &taps, warp->filtered));
        }
        for (int x = 0; tint != TINT_NONE && x < to->width; x += SPAN_VECTORS * LANES)
            store_span(row + x, tint_span(load_span(row + x), tint));
    }
}
