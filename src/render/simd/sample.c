/* Reads a raster through a warp. */
#include <assert.h>

#include "render/simd/colors.h"
#include "render/simd/sampler.h"
#include "render/simd/simd.h"

static_assert(WARP_BITS == 16, "a coordinate's halves are its pixel and its fraction");

#define TILE_SPANS (2 * TILE_HEIGHT)
#define MAX_UPRIGHT_ROWS (3 * TILE_HEIGHT / 2 + 2)

/* Where LANES pixels come from. */
typedef struct {
    _Alignas(VECTOR_BYTES) uint32_t offsets[LANES];
    Pixels fractions; /* as `filter` takes them */
} Taps;

INLINE void find_taps(Taps *taps, const Sampler *sampler, Pixels u, Pixels v)
{
    const Shorts places = (Shorts)join_high_halves(u, v);
    store(taps->offsets, offsets_within(places, sampler->last, sampler->stride));
    taps->fractions = join_low_halves(v, u);
}

INLINE Pixels sample(const Sampler *sampler, const Taps *taps, bool filtered)
{
    const char *const upper = (const char *)sampler->corner;
#define LANE_PIXEL(i) *(const uint32_t *)(upper + taps->offsets[i])
    if (!filtered)
        return (Pixels){EACH_LANE(LANE_PIXEL)};
    return filter(upper, (const char *)(sampler->corner + sampler->stride), taps->offsets,
                  taps->fractions);
}

/* The coordinates of the LANES pixels from column `x` of the first row. */
INLINE Pixels lane_offsets(SamplerAxis axis, int x)
{
    return (LANE_NUMBERS + x) * axis.per_x + axis.origin;
}

INLINE void list_span_offsets(SamplerAxis axis, uint32_t offsets[TILE_SPANS])
{
    Pixels next = span_offsets(axis);
    UNROLLED
    for (int span = 0; span < TILE_SPANS; span += LANES, next += axis.per_y * (LANES / 2))
        store(offsets + span, next);
}

INLINE const Taps *sample_spans(Tile *tile, const Sampler *sampler, const Taps *taps, Spans spans,
                                bool filtered)
{
    for (; spans; spans &= spans - 1) {
        Pixels pixels[SPAN_VECTORS];
        UNROLLED
        for (int i = 0; i < SPAN_VECTORS; i++)
            pixels[i] = sample(sampler, taps++, filtered);
        UNROLLED
        for (int i = 0; i < SPAN_VECTORS; i++)
            store(tile_span(tile, lowest_bit(spans)) + i * LANES, pixels[i]);
    }
    return taps;
}

/* For each row of a tile: the row of the source above it, and 15 bits of the way down from that. */
typedef struct {
    _Alignas(VECTOR_BYTES) struct {
        uint16_t down, above;
    } rows[TILE_HEIGHT];
} RowTaps;

/* Only those of rows that may show mean anything, and they lie within the border. */
INLINE void find_row_taps(RowTaps *taps, const Sampler *sampler)
{
    const Ints last = (Ints){0} + (sampler->last[1] << WARP_BITS);
    UNROLLED
    for (int y = 0; y < TILE_HEIGHT; y += LANES) {
        Ints v = (Ints)((LANE_NUMBERS + y) * sampler->v.per_y + sampler->v.origin);
        v = (v ^ ((v ^ last) & (v > last))) & (v > 0);
        store(&taps->rows[y], join_high_halves((Pixels)v << 16 >> 1, (Pixels)v));
    }
}

/* One side of a tile. Each row of the source is filtered across once, for all that use it. */
INLINE void scale_spans(const Sampler *sampler, const RowTaps *row_taps, unsigned side,
                        const Spans spans[2], Tile *const tiles[2])
{
    const Spans wanted = (spans[0] | spans[1]) & SPANS_LEFT << side;
    if (!wanted)
        return;
    const int ends[] = {row_taps->rows[lowest_bit(wanted) / 2].above,
                        row_taps->rows[(63 - __builtin_clzll(wanted)) / 2].above};
    const int top = MIN(ends[0], ends[1]), count = abs(ends[1] - ends[0]) + 2;
    const ptrdiff_t stride_bytes = sampler->stride * (ptrdiff_t)sizeof(uint32_t);
    WideRow rows[MAX_UPRIGHT_ROWS][SPAN_VECTORS];
    for (int i = 0; i < SPAN_VECTORS; i++) {
        Taps taps;
        find_taps(&taps, sampler, lane_offsets(sampler->u, side * SPAN_WIDTH + i * LANES),
                  (Pixels){0});
        const Columns columns = columns_for(taps.offsets, taps.fractions);
        const char *row = (const char *)sampler->corner + top * stride_bytes;
        for (int y = 0; y < count; y++, row += stride_bytes) {
            /* A photograph is too large for the caches, and is read in no order they foresee. */
            __builtin_prefetch(row + columns.offsets[0] + 2 * CACHE_LINE_BYTES);
            rows[y][i] = filter_row(row, &columns);
        }
    }
    for (int set = 0; set < 2; set++) {
        uint32_t *const pixels = tile_span(tiles[set], 0);
        for (Spans left = spans[set] & wanted; left; left &= left - 1) {
            const size_t span = lowest_bit(left);
            const ptrdiff_t y = (ptrdiff_t)row_taps->rows[span / 2].above - top;
            UNROLLED
            for (int i = 0; i < SPAN_VECTORS; i++)
                store(pixels + span * SPAN_WIDTH + i * LANES,
                      filter_between(rows[y][i], rows[y + 1][i], row_taps->rows[span / 2].down));
        }
    }
}

/* In two passes, so that no load waits on the arithmetic that finds its address. */
void SIMD(kernel_warp_spans)(const Warp *warp, int x, int y, const Spans spans[2],
                             Tile *const tiles[2])
{
    const Sampler sampler = sampler_at(warp, x, y);
    if (warp_only_scales(warp)) {
        RowTaps row_taps;
        find_row_taps(&row_taps, &sampler);
        for (unsigned side = 0; side < 2; side++)
            scale_spans(&sampler, &row_taps, side, spans, tiles);
        return;
    }
    uint32_t u_offsets[TILE_SPANS];
    uint32_t v_offsets[TILE_SPANS];
    list_span_offsets(sampler.u, u_offsets);
    list_span_offsets(sampler.v, v_offsets);
    Taps all_taps[TILE_SPANS * SPAN_VECTORS];
    Taps *next = all_taps;
    for (int set = 0; set < 2; set++) {
        for (Spans left = spans[set]; left; left &= left - 1) {
            const unsigned span = lowest_bit(left);
            UNROLLED
            for (int i = 0; i < SPAN_WIDTH; i += LANES)
                find_taps(next++, &sampler, lane_offsets(sampler.u, i) + u_offsets[span],
                          lane_offsets(sampler.v, i) + v_offsets[span]);
        }
    }
    const Taps *taps = all_taps;
    for (int set = 0; set < 2; set++)
        taps = warp->filtered ? sample_spans(tiles[set], &sampler, taps, spans[set], true)
                              : sample_spans(tiles[set], &sampler, taps, spans[set], false);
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
        for (int x = 0; tint != TINT_NONE && x < to->width; x += SPAN_WIDTH)
            store_span(row + x, tint_span(load_span(row + x), tint));
    }
}
