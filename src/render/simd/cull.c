/* Occlusion: finds what shows of each stamp, for all the rows of a tile at once. */
#include "render/simd/footprint.h"
#include "render/simd/simd.h"

#define ROWS_PER_VECTOR (VECTOR_BYTES / 2)
/* A stamp's hash is already well mixed. This plus one, which is odd, makes their order count. */
#define TILE_HASH_FACTOR 0x3779b97a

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

/* Those that it touches in the region that starts at `left`. */
INLINE uint64_t stamp_tiles(const Stamp *stamp, int left)
{
    const unsigned start = MAX(stamp->left - left, 0);
    const unsigned end = MIN(stamp->right - left, REGION_WIDTH);
    return bit_range(start / TILE_WIDTH, (end + TILE_WIDTH - 1) / TILE_WIDTH);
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

/* A raster's masks as seen from a region, each of whose tiles straddles two strips. */
typedef struct {
    const uint16_t *masks;
    ptrdiff_t first, height; /* where the region's first tile would start reading */
    int shift;
} Strips;

INLINE Strips strips_at(const Raster *raster, int x, int y)
{
    const int shift = x & (TILE_WIDTH - 1);
    const ptrdiff_t height = raster->height;
    return (Strips){raster->masks, (x - shift) / TILE_WIDTH * 2 * height + y, height, shift};
}

/* It multiplies because a shift by the whole width is not defined. */
INLINE Words straddle(const uint16_t *strip, const uint16_t *next_strip, int shift)
{
    return (Words)load(strip) >> shift |
           (Words)load(next_strip) * (uint16_t)(1 << (TILE_WIDTH - shift));
}

INLINE void read_masks(Strips strips, size_t tile, Mask *shown, Mask *opaque)
{
    const ptrdiff_t height = strips.height;
    const uint16_t *strip = strips.masks + (strips.first + (ptrdiff_t)tile * 2 * height);
    UNROLLED
    for (int i = 0; i < LINE_VECTORS; i++, strip += ROWS_PER_VECTOR) {
        shown->rows[i] = straddle(strip, strip + 2 * height, strips.shift);
        opaque->rows[i] = straddle(strip + height, strip + 3 * height, strips.shift);
    }
}

/* A culler's counts, kept apart so that they can stay in registers. */
typedef struct {
    Stroke *strokes;
    uint32_t stroke_count;
    uint64_t open_tiles;
    Spans rows; /* that are on the panel */
} Tally;

/* Has no branches: whether a stamp shows in a crowd cannot be predicted. */
INLINE void add_stroke(Culler *restrict culler, Tally *tally, size_t tile, Stroke stroke,
                       uint64_t hash, Spans seen, Spans covered, Spans solid)
{
    TileCover *const cover = &culler->tiles[tile];
    seen &= ~cover->settled;
    const uint64_t shows = -(uint64_t)(seen != 0);
    stroke.copied = seen & solid;
    stroke.blended = seen & ~solid;
    stroke.next = cover->hindmost;
    tally->strokes[tally->stroke_count] = stroke;
    cover->hindmost = stroke.next ^ ((stroke.next ^ tally->stroke_count) & (uint32_t)shows);
    tally->stroke_count -= (uint32_t)shows;
    cover->hash += (cover->hash * TILE_HASH_FACTOR + hash) & shows;
    cover->fronts |= cover->touched & shows;
    cover->touched |= seen;
    cover->settled |= covered;
    tally->open_tiles ^= (uint64_t)(cover->settled == tally->rows) << tile;
}

INLINE Manner manner_of(const Stamp *stamp, Shape shape)
{
    const Rect whole =
        shape == SHAPE_WARPED ? stamp->warp->bounds : (Rect){.width = stamp->raster->width};
    const bool cut =
        ((stamp->left % PAINTED_WIDTH != 0) & (stamp->left != stamp->x + whole.x)) |
        ((stamp->right % PAINTED_WIDTH != 0) & (stamp->right != stamp->x + whole.x + whole.width));
    return (stamp->tint != TINT_NONE) * MANNER_TINTED | cut * MANNER_CUT |
           (shape == SHAPE_WARPED) * MANNER_WARPED | (shape == SHAPE_BOX) * MANNER_SOLID |
           stamp->distant * MANNER_DISTANT;
}

INLINE void cull_stamp(Culler *restrict culler, Tally *tally, const Stamp *stamp, uint64_t tiles,
                       Shape shape)
{
    const Rect area = culler->area;
    const Stamp placed = *stamp;
    const Raster raster = *stamp->raster;
    const Mask rows = rows_between(placed.top - area.y, placed.bottom - area.y);
    const bool hides = placed.tint >> 24 == 0xff;
    const Spans spans =
        bit_range(2 * MAX(placed.top - area.y, 0), 2 * MIN(placed.bottom - area.y, TILE_HEIGHT));
    const ptrdiff_t stride_bytes = raster.stride * (ptrdiff_t)sizeof(uint32_t);
    const uintptr_t corner = (uintptr_t)raster.pixels + (area.y - placed.y) * stride_bytes +
                             (area.x - placed.x) * sizeof(uint32_t);
    Stroke stroke = {
        .source.stride_bytes = stride_bytes, .stamp = stamp, .manner = manner_of(stamp, shape)};
    const Strips strips = strips_at(&raster, area.x - placed.x, area.y - placed.y);
    const size_t first_tile = placed.left / TILE_WIDTH - area.x / TILE_WIDTH;
    const size_t last_tile = (placed.right - 1) / TILE_WIDTH - area.x / TILE_WIDTH;
    const uint16_t first_columns = UINT16_MAX << (placed.left & (TILE_WIDTH - 1));
    const uint16_t last_columns = UINT16_MAX >> (-placed.right & (TILE_WIDTH - 1));
    Edges shown_edges, opaque_edges;
    if (shape == SHAPE_WARPED) {
        find_edges(&shown_edges, &stamp->warp->shown, area, false);
        find_edges(&opaque_edges, &stamp->warp->opaque, area, true);
    }
    for (; tiles; tiles &= tiles - 1) {
        const size_t tile = lowest_bit(tiles);
        const uint16_t columns =
            (first_columns | -(tile != first_tile)) & (last_columns | -(tile != last_tile));
        stroke.columns = columns;
        stroke.source.corner = corner + tile * CACHE_LINE_BYTES;
        if (shape == SHAPE_BOX && hides && columns == UINT16_MAX) {
            add_stroke(culler, tally, tile, stroke, placed.hash, spans, spans, spans);
            continue;
        }

        Mask shown = rows;
        Mask opaque = rows;
        if (shape == SHAPE_MASKED)
            read_masks(strips, tile, &shown, &opaque);
        UNROLLED
        for (int i = 0; shape == SHAPE_WARPED && i < LINE_VECTORS; i++) {
            shown.rows[i] = bits_between(&shown_edges, i, tile);
            opaque.rows[i] = bits_between(&opaque_edges, i, tile);
        }

        Bytes seen[LINE_VECTORS];
        Bytes solid[LINE_VECTORS];
        UNROLLED
        for (int i = 0; i < LINE_VECTORS; i++) {
            uint16_t *place = culler->tiles[tile].covered + i * ROWS_PER_VECTOR;
            const Words before = (Words)load(place);
            const Words inside = rows.rows[i] & columns;
            seen[i] = (Bytes)(shown.rows[i] & inside & ~before);
            solid[i] = (Bytes)(before | (opaque.rows[i] & inside));
            if (hides)
                store(place, (Pixels)solid[i]);
        }
        const Spans solid_spans = bytes_equal(solid, 0xff);
        add_stroke(culler, tally, tile, stroke, placed.hash, ~bytes_equal(seen, 0),
                   hides ? solid_spans : 0, solid_spans);
    }
}

/* Another core may have written them, and then each would be a long wait. */
INLINE void fetch_stamps(const Stamp *stamps, uint64_t members)
{
    for (; members; members &= members - 1)
        __builtin_prefetch(&stamps[lowest_bit(members)].tint);
}

void SIMD(kernel_cull)(Culler *restrict culler, int first, int end)
{
    const uint64_t *bin = layout_bin(culler->layout, culler->region);
    const Stamp *stamps = culler->layout->stamps;
    const int left = culler->area.x;
    Tally tally = {culler->strokes, culler->stroke_count, culler->open_tiles,
                   bit_range(0, 2 * culler->area.height)};
    for (int base = (end - 1) & ~63; first < end && base + 64 > first; base -= 64) {
        uint64_t members = bin[base / 64] & bit_range(MAX(first - base, 0), MIN(end - base, 64));
        if (base > 0)
            fetch_stamps(&stamps[base - 64], bin[base / 64 - 1]);
        while (members && tally.open_tiles) {
            const int bit = (int)highest_bit(members);
            members ^= UINT64_C(1) << bit;
            const Stamp *stamp = &stamps[base + bit];
            const uint64_t tiles = tally.open_tiles & stamp_tiles(stamp, left);
            if (!tiles)
                continue;
            culler->used_tiles |= tiles;
            if (stamp->warp)
                cull_stamp(culler, &tally, stamp, tiles, SHAPE_WARPED);
            else if (stamp->raster->masks)
                cull_stamp(culler, &tally, stamp, tiles, SHAPE_MASKED);
            else
                cull_stamp(culler, &tally, stamp, tiles, SHAPE_BOX);
        }
    }
    culler->stroke_count = tally.stroke_count;
    culler->open_tiles = tally.open_tiles;
}
