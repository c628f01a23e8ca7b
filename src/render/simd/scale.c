/* Scales a raster that stays upright. Each of its rows is filtered across once, for all that use
 * it. */
#include "render/simd/colors.h"
#include "render/simd/sampler.h"
#include "render/simd/simd.h"

#define MAX_SOURCE_ROWS (3 * TILE_HEIGHT / 2 + 2)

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

/* The rows of the source that a tile needs, from `top`, filtered across. */
typedef struct {
    RowTaps taps;
    ptrdiff_t top;
    WideRow rows[MAX_SOURCE_ROWS][LINE_VECTORS];
} Across;

typedef struct {
    int top, count;
} RowRange;

INLINE RowRange source_rows(const RowTaps *taps, Spans spans)
{
    const int ends[] = {taps->rows[lowest_bit(spans) / 2].above,
                        taps->rows[highest_bit(spans) / 2].above};
    return (RowRange){MIN(ends[0], ends[1]), abs(ends[1] - ends[0]) + 2};
}

INLINE void filter_side(Across *across, const Sampler *sampler, unsigned side, Spans spans)
{
    if (!spans)
        return;
    Columns columns[SPAN_VECTORS];
    UNROLLED
    for (int i = 0; i < SPAN_VECTORS; i++) {
        Taps taps;
        find_taps(&taps, sampler, lane_offsets(sampler->u, side * SPAN_WIDTH + i * LANES),
                  (Pixels){0});
        columns[i] = columns_for(taps.offsets, taps.fractions);
    }
    const RowRange range = source_rows(&across->taps, spans);
    const ptrdiff_t stride_bytes = sampler->stride * (ptrdiff_t)sizeof(uint32_t);
    const char *row = (const char *)sampler->corner + range.top * stride_bytes;
    WideRow(*to)[LINE_VECTORS] = &across->rows[range.top - across->top];
    for (int y = 0; y < range.count; y++, row += stride_bytes) {
        /* A photograph is too large for the caches, and is read in no order they foresee. */
        __builtin_prefetch(row + columns[0].offsets[0] + 3 * CACHE_LINE_BYTES);
        UNROLLED
        for (int i = 0; i < SPAN_VECTORS; i++)
            to[y][side * SPAN_VECTORS + i] = filter_row(row, &columns[i]);
    }
}

INLINE void filter_spans(Tile *tile, const Across *across, Spans spans, bool blends)
{
    /* Row 0 of the source lies outside the array, so this is not a pointer. */
    const uintptr_t origin = (uintptr_t)across->rows - across->top * sizeof across->rows[0];
    for (Spans left = spans_to_visit(spans); left; left &= left - 1) {
        const size_t span = lowest_bit(left);
        const size_t side = PAINTS_ROWS ? 0 : span % 2;
        const size_t above = 2 * (size_t)across->taps.rows[span / 2].above + side;
        const WideRow *upper = (const WideRow *)(origin + above * (sizeof across->rows[0] / 2));
        Pixels parts[SPAN_VECTORS];
        UNROLLED
        for (int i = 0; i < SPAN_VECTORS; i++)
            parts[i] =
                filter_between(upper[i], upper[LINE_VECTORS + i], across->taps.rows[span / 2].down);
        put_sampled(tile, parts, span, blends);
    }
}

void SIMD(kernel_scale_spans)(const Warp *warp, int x, int y, Spans copied, Spans blended,
                              Tile *tile)
{
    const Sampler sampler = sampler_at(warp, x, y);
    const Spans all = spans_to_visit(copied | blended);
    Across across;
    find_row_taps(&across.taps, &sampler);
    across.top = source_rows(&across.taps, all).top;
    filter_side(&across, &sampler, 0, all & SPANS_LEFT);
    if (!PAINTS_ROWS)
        filter_side(&across, &sampler, 1, all & ~SPANS_LEFT);
    filter_spans(tile, &across, copied, false);
    filter_spans(tile, &across, blended, true);
}
