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
    typedef int16_t Rows __attribute__((vector_size(VECTOR_BYTES)));
    Mask mask;
    UNROLLED
    for (int i = 0; i < LINE_VECTORS; i++) {
        const Rows rows = (Rows){EACH_LANE(LANE_TWO_ROWS)} + (int16_t)(i * ROWS_PER_VECTOR);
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

/* Which of LANES spans, from `first`, reach into the raster, and which stay within its core. */
INLINE void test_spans(SamplerAxis axis, int first, int size, int core_start, int core_size,
                       Ints *reaching, Ints *within)
{
    const Pixels spans = LANE_NUMBERS + (uint32_t)first;
    const Pixels starts =
        axis.origin + (spans >> 1) * axis.per_y + (spans & 1) * (SPAN_WIDTH * axis.per_x);
    const int32_t length = (SPAN_WIDTH - 1) * (int32_t)axis.per_x;
    const Ints low = (Ints)(starts + (uint32_t)MIN(length, 0));
    const Ints high = (Ints)(starts + (uint32_t)MAX(length, 0));
    *reaching &= (high > 0) & (low < (size + 1) * WARP_ONE);
    *within &= (low >= (core_start + 1) * WARP_ONE) & (high <= (core_start + core_size) * WARP_ONE);
}

/* Errs towards shown and not opaque, a whole span at a time. */
static void estimate_masks(const Stamp *stamp, int x, int y, Mask *shown, Mask *opaque)
{
    const Sampler sampler = sampler_at(stamp->warp, x, y);
    const Raster *raster = stamp->raster;
    const Rect core = raster->core;
    for (int i = 0; i < LINE_VECTORS; i++) {
        Pixels verdicts[4];
        UNROLLED
        for (int part = 0; part < 4; part++) {
            const int first = i * VECTOR_BYTES + part * LANES;
            Ints reaching = ~(Ints){0};
            Ints within = reaching;
            test_spans(sampler.u, first, raster->width, core.x, core.width, &reaching, &within);
            test_spans(sampler.v, first, raster->height, core.y, core.height, &reaching, &within);
            verdicts[part] = (Pixels)((reaching & 0xff) | (within & 0xff00));
        }
        const Words first = narrow_to_words(verdicts[0], verdicts[1]);
        const Words second = narrow_to_words(verdicts[2], verdicts[3]);
        shown->rows[i] = (Words)narrow_to_bytes(first, second);
        opaque->rows[i] = (Words)narrow_to_bytes(first >> 8, second >> 8);
    }
}

/* Has no branches: whether a stamp shows in a crowd cannot be predicted. */
INLINE void add_stroke(Sieve *sieve, int tile, uint32_t index, uint64_t hash, Spans seen,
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

INLINE void sift_stamp(Sieve *sieve, const Stamp *stamp, uint32_t index, uint64_t tiles,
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

void SIMD(kernel_sift)(Sieve *sieve, int first, int end)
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
