/* Occlusion: finds what shows of each stamp, for all the rows of a tile at once. */
#include "render/hash.h"
#include "render/simd/sampler.h"
#include "render/simd/simd.h"

#define ROWS_PER_VECTOR (VECTOR_BYTES / 2)

/* A bit for each pixel of a tile: a word for each row, and so a byte for each span. */
typedef struct {
    Words rows[LINE_VECTORS];
} Mask;

typedef enum {
    SHAPE_BOX,    /* every pixel is opaque */
    SHAPE_MASKED, /* the raster's masks tell */
    SHAPE_WARPED,
} Shape;

/* Bits `first` up to `end`, where first < end. */
INLINE uint64_t bit_range(int first, int end)
{
    return (UINT64_MAX << first) & (UINT64_MAX >> (64 - end));
}

INLINE Mask rows_between(int top, int bottom)
{
#define LANE_TWO_ROWS(i) 2 * (i), 2 * (i) + 1
    Mask mask;
    UNROLLED
    for (int i = 0; i < LINE_VECTORS; i++) {
        const Shorts rows = (Shorts){EACH_LANE(LANE_TWO_ROWS)} + (int16_t)(i * ROWS_PER_VECTOR);
        mask.rows[i] = (Words)((rows >= (int16_t)top) & (rows < (int16_t)bottom));
    }
    return mask;
}

/* The bits of a tile that starts `shift` pixels into a strip. */
INLINE Words straddle(const uint16_t *strip, const uint16_t *next_strip, int shift)
{
    return (Words)load(strip) >> shift | (Words)load(next_strip) << 1 << (TILE_WIDTH - 1 - shift);
}

INLINE void read_masks(const Raster *raster, int x, int y, Mask *shown, Mask *opaque)
{
    const int height = raster->height;
    const int shift = x & (TILE_WIDTH - 1);
    const uint16_t *strip = raster_strip(raster, (x - shift) / TILE_WIDTH) + y;
    UNROLLED
    for (int i = 0; i < LINE_VECTORS; i++, strip += ROWS_PER_VECTOR) {
        shown->rows[i] = straddle(strip, strip + 2 * height, shift);
        opaque->rows[i] = straddle(strip + height, strip + 3 * height, shift);
    }
}

/* Finds the spans whose first coordinate is at least `least` and less than `end`. */
typedef struct {
    Pixels offsets; /* of the next LANES spans, from `least`, biased for a signed comparison */
    uint32_t step;
    int32_t limit;
} SpanTest;

INLINE SpanTest span_test(SamplerAxis axis, int32_t least, int32_t end)
{
    const Pixels starts =
        (LANE_NUMBERS >> 1) * axis.per_y + (-(LANE_NUMBERS & 1) & (SPAN_WIDTH * axis.per_x));
    const uint32_t width = end > least ? (uint32_t)end - (uint32_t)least : 0;
    return (SpanTest){starts + (axis.origin - (uint32_t)least + (uint32_t)INT32_MIN),
                      axis.per_y * (LANES / 2), (int32_t)(width + (uint32_t)INT32_MIN)};
}

INLINE Ints test_next_spans(SpanTest *test)
{
    const Ints passed = (Ints)test->offsets < test->limit;
    test->offsets += test->step;
    return passed;
}

/* Along one axis: spans that reach into a raster of this size. */
INLINE SpanTest reaching_test(SamplerAxis axis, int size)
{
    const int32_t length = (SPAN_WIDTH - 1) * (int32_t)axis.per_x;
    return span_test(axis, (RASTER_BORDER - 1) * WARP_ONE - MAX(length, 0),
                     (RASTER_BORDER + size) * WARP_ONE - MIN(length, 0));
}

/* Spans that stay within this part of it. */
INLINE SpanTest within_test(SamplerAxis axis, int start, int size)
{
    const int32_t length = (SPAN_WIDTH - 1) * (int32_t)axis.per_x;
    return span_test(axis, (RASTER_BORDER + start) * WARP_ONE - MIN(length, 0),
                     (RASTER_BORDER + start + size - 1) * WARP_ONE - MAX(length, 0));
}

INLINE Mask mask_where(SpanTest u, SpanTest v)
{
    Mask mask;
    for (int i = 0; i < LINE_VECTORS; i++) {
        Ints passed[4];
        UNROLLED
        for (int part = 0; part < 4; part++)
            passed[part] = test_next_spans(&u) & test_next_spans(&v);
        mask.rows[i] = (Words)narrow_truths(passed);
    }
    return mask;
}

/* Errs towards shown and not opaque, a whole span at a time. */
static void estimate_masks(const Stamp *stamp, int x, int y, Mask *shown, Mask *opaque)
{
    const Sampler sampler = sampler_at(stamp->warp, x, y);
    const Raster *raster = stamp->raster;
    const Rect core = raster->core;
    *shown = mask_where(reaching_test(sampler.u, raster->width),
                        reaching_test(sampler.v, raster->height));
    if (stamp->tint >> 24 == 0xff)
        *opaque = mask_where(within_test(sampler.u, core.x, core.width),
                             within_test(sampler.v, core.y, core.height));
}

/* Has no branches: whether a stamp shows in a crowd cannot be predicted. */
INLINE void add_stroke(Sieve *restrict sieve, int tile, uint32_t index, uint64_t hash, Spans seen,
                       Spans covered)
{
    const uint32_t stroke = sieve->stroke_count;
    const uint32_t in_front = sieve->hindmost[tile];
    const uint64_t before = sieve->hashes[tile];
    const Spans wanted = sieve->wanted[tile] & ~covered;
    seen &= sieve->wanted[tile];
    const uint64_t shows = seen != 0;
    sieve->strokes[stroke] = (Stroke){seen & covered, seen & ~covered, index, in_front};
    sieve->stroke_count = stroke + (uint32_t)shows;
    sieve->hindmost[tile] = in_front ^ ((in_front ^ stroke) & (uint32_t)-shows);
    sieve->hashes[tile] = before ^ ((before ^ hash_add(before, hash)) & -shows);
    sieve->touched[tile] |= seen;
    sieve->touched_tiles |= shows << tile;
    sieve->wanted[tile] = wanted;
    sieve->open_tiles &= ~((uint64_t)(wanted == 0) << tile);
}

INLINE void sift_stamp(Sieve *restrict sieve, const Stamp *stamp, uint32_t index, uint64_t tiles,
                       Shape shape)
{
    const Rect area = sieve->area;
    const Stamp placed = *stamp;
    const Raster raster = *stamp->raster;
    const Mask rows = rows_between(placed.top - area.y, placed.bottom - area.y);
    const bool hides = placed.tint >> 24 == 0xff;
    const bool fills_rows = placed.top <= area.y && placed.bottom >= area.y + area.height;
    for (; tiles; tiles &= tiles - 1) {
        const int tile = __builtin_ctzll(tiles);
        const int x = area.x + tile * TILE_WIDTH;
        const uint16_t columns =
            (uint16_t)bit_range(MAX(placed.left - x, 0), MIN(placed.right - x, TILE_WIDTH));
        if (shape == SHAPE_BOX && hides && fills_rows && columns == UINT16_MAX) {
            add_stroke(sieve, tile, index, placed.hash, SPANS_ALL, SPANS_ALL);
            continue;
        }

        Mask shown = rows;
        Mask opaque = rows;
        if (shape == SHAPE_MASKED)
            read_masks(&raster, x - placed.x, area.y - placed.y, &shown, &opaque);
        else if (shape == SHAPE_WARPED)
            estimate_masks(stamp, x - placed.x, area.y - placed.y, &shown, &opaque);

        Bytes seen[LINE_VECTORS];
        Bytes covered[LINE_VECTORS];
        UNROLLED
        for (int i = 0; i < LINE_VECTORS; i++) {
            uint16_t *place = sieve->covered[tile] + i * ROWS_PER_VECTOR;
            const Words before = (Words)load(place);
            const Words inside = rows.rows[i] & columns;
            seen[i] = (Bytes)(shown.rows[i] & inside & ~before);
            covered[i] = (Bytes)(before | (opaque.rows[i] & inside & (uint16_t)-hides));
            store(place, (Pixels)covered[i]);
        }
        add_stroke(sieve, tile, index, placed.hash, ~bytes_equal(seen, 0),
                   bytes_equal(covered, 0xff));
    }
}

void SIMD(kernel_sift)(Sieve *restrict sieve, int first, int end)
{
    const uint64_t *bin = layout_bin(sieve->layout, sieve->region);
    const Stamp *stamps = sieve->layout->stamps;
    const int left = sieve->area.x;
    for (int base = (end - 1) & ~63; first < end && base + 64 > first; base -= 64) {
        uint64_t members = bin[base / 64] & bit_range(MAX(first - base, 0), MIN(end - base, 64));
        while (members && sieve->open_tiles) {
            const int bit = 63 - __builtin_clzll(members);
            members ^= UINT64_C(1) << bit;
            const Stamp *stamp = &stamps[base + bit];
            const uint64_t tiles =
                sieve->open_tiles &
                bit_range(MAX(stamp->left - left, 0) / TILE_WIDTH,
                          divide_up(MIN(stamp->right - left, REGION_WIDTH), TILE_WIDTH));
            if (!tiles)
                continue;
            if (stamp->warp)
                sift_stamp(sieve, stamp, base + bit, tiles, SHAPE_WARPED);
            else if (stamp->raster->masks)
                sift_stamp(sieve, stamp, base + bit, tiles, SHAPE_MASKED);
            else
                sift_stamp(sieve, stamp, base + bit, tiles, SHAPE_BOX);
        }
    }
}
