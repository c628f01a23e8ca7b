/* Paints a tile's strokes from back to front. */
#include "render/simd/colors.h"
#include "render/simd/simd.h"

#define FETCH_ROWS 8

/* What a stamp that is tinted or cut is blended through. */
typedef struct {
    ColumnMask columns[TILE_WIDTH]; /* all ones where the stamp is not clipped */
    uint32_t tint;
} Stencil;

INLINE Stencil stencil_for(const Stroke *stroke)
{
    Stencil stencil = {.tint = stroke->stamp->tint};
    for (int i = 0; i < TILE_WIDTH; i++)
        stencil.columns[i] = (ColumnMask) - ((stroke->columns & 1 << i) != 0);
    return stencil;
}

INLINE const uint32_t *source_span(PixelSource source, size_t span)
{
    /* Written so that the span's offset in the tile serves in the source too. */
    source.stride_bytes -= CACHE_LINE_BYTES;
    return source_row(source, span / 2) + span * SPAN_WIDTH;
}

/* With `distant`, it asks for the same pixels in the tile to the right, which is painted next. */
INLINE const uint32_t *reading(const uint32_t *pixels, bool distant)
{
    if (distant)
        __builtin_prefetch(pixels + TILE_WIDTH + PAINTED_WIDTH - 1);
    return pixels;
}

INLINE void copy_spans(Tile *tile, PixelSource source, Spans spans, bool distant)
{
    for (spans = spans_to_visit(spans); spans; spans &= spans - 1)
        copy_vectors(tile_span(tile, lowest_bit(spans)),
                     reading(source_span(source, lowest_bit(spans)), distant), SPAN_VECTORS);
}

/*
 * Spans are blended two at a time, which keeps a processor that works in order busy. Where there
 * is only one left it is blended twice, from the same pixels.
 */
INLINE void take_two(Spans *spans, size_t two[2])
{
    const Spans rest = *spans & (*spans - 1);
    two[0] = lowest_bit(*spans);
    two[1] = lowest_bit(rest ?: *spans);
    *spans = rest & (rest - 1);
}

typedef enum {
    BLEND_PLAIN,
    BLEND_TINTED,
    BLEND_FADED,
    BLEND_FADED_SOLID,
} Blend;

INLINE Span blend_span(Span under, Span over, size_t span, Blend kind, const Stencil *stencil)
{
    if (kind == BLEND_PLAIN)
        return blend(under, over);
    if (kind == BLEND_FADED_SOLID)
        return blend_faded_solid(under, over, stencil->tint);
    const ColumnMask *const columns = stencil->columns + span % 2 * SPAN_WIDTH;
    return kind == BLEND_FADED ? blend_faded(under, over, columns, stencil->tint)
                               : blend_tinted(under, over, columns, stencil->tint);
}

/* A plain blend needs no `stencil`. */
INLINE void blend_spans(Tile *tile, PixelSource source, Spans spans, Blend kind,
                        const Stencil *stencil, bool distant)
{
    for (Spans left = spans_to_visit(spans); left;) {
        size_t two[2];
        take_two(&left, two);
        Span blended[2];
        UNROLLED
        for (int i = 0; i < 2; i++) {
            const Span under = load_span(tile_span(tile, two[i]));
            const Span over = load_span(reading(source_span(source, two[i]), distant));
            blended[i] = blend_span(under, over, two[i], kind, stencil);
        }
        UNROLLED
        for (int i = 0; i < 2; i++)
            store_span(tile_span(tile, two[i]), blended[i]);
    }
}

#if PAINTS_ROWS
/* A row between two that are wanted is clear or hidden, and is quicker to blend than to skip. */
INLINE void blend_plainly(Tile *tile, const Stroke *stroke, Spans spans, bool distant)
{
    if (!spans)
        return;
    const PixelSource source = stroke->source;
    const uint16_t columns = stroke->columns;
    const size_t last = highest_bit(spans) / 2;
    for (size_t y = lowest_bit(spans) / 2; y <= last; y++)
        store_span(tile->pixels[y],
                   blend(load_span(tile->pixels[y]),
                         load_columns(reading(source_row(source, y), distant), columns)));
}
#else
INLINE void blend_plainly(Tile *tile, const Stroke *stroke, Spans spans, bool distant)
{
    blend_spans(tile, stroke->source, spans, BLEND_PLAIN, NULL, distant);
}
#endif

INLINE void paint_plainly(Tile *tile, const Stroke *stroke, bool distant)
{
    Spans copied = stroke->copied, blended = stroke->blended;
    fit_plain_spans(&copied, &blended);
    copy_spans(tile, stroke->source, copied, distant);
    blend_plainly(tile, stroke, blended, distant);
}

/* (x, y) is the tile's corner. */
INLINE void paint_warped(Tile *tile, const Stamp *stamp, int x, int y, Spans copied, Spans blended)
{
    (warp_only_scales(stamp->warp) ? SIMD(kernel_scale_spans) : SIMD(kernel_warp_spans))(
        stamp->warp, x - stamp->x, y - stamp->y, copied, blended, tile);
}

/* A stroke that is tinted or cut. */
static void paint_through_stencil(Tile *tile, const Stroke *stroke, int x, int y)
{
    const Stamp *stamp = stroke->stamp;
    Spans solid = stroke->copied, rest = stroke->blended;
    PixelSource source = stroke->source;
    Tile warped;
    if (stroke->manner & MANNER_WARPED) {
        paint_warped(&warped, stamp, x, y, solid | rest, 0);
        source = (PixelSource){(uintptr_t)warped.pixels, sizeof warped.pixels[0]};
    }
    const Stencil stencil = stencil_for(stroke);
    const bool distant = stroke->manner & MANNER_DISTANT;
    if (stamp->tint >> 24 == 0xff) {
        blend_spans(tile, source, solid | rest, BLEND_TINTED, &stencil, distant);
    } else {
        fit_spans(&solid, &rest);
        blend_spans(tile, source, solid, BLEND_FADED_SOLID, &stencil, distant);
        blend_spans(tile, source, rest, BLEND_FADED, &stencil, distant);
    }
}

/* Any stroke that is not just a raster to copy and blend. */
INLINE void paint_specially(Tile *tile, const Stroke *stroke, int x, int y)
{
    if (stroke->manner & (MANNER_TINTED | MANNER_CUT)) {
        paint_through_stencil(tile, stroke, x, y);
        return;
    }
    Spans copied = stroke->copied, blended = stroke->blended;
    fit_plain_spans(&copied, &blended);
    paint_warped(tile, stroke->stamp, x, y, copied, blended);
}

/*
 * Nothing lies behind the hindmost stroke, so it can be copied in whole rows; and only the rows
 * that others paint on need to be.
 */
INLINE void lay_ground(Tile *tile, const Stroke *stroke, Spans painted_on)
{
    const Spans rows = spans_rows(stroke->copied | stroke->blended);
    const PixelSource source = stroke->source;
    tile->lender = source;
    tile->borrowed = rows & ~spans_rows(painted_on);
    for (Spans left = rows & ~tile->borrowed; left; left &= left - 1) {
        const size_t y = lowest_bit(left) / 2;
        copy_vectors(tile->pixels[y], source_row(source, y), LINE_VECTORS);
    }
}

/*
 * The strokes at the back of a tile are usually of a backdrop or a map, which is too large for the
 * caches and is read in an order that processors do not foresee. So they are asked for ahead of
 * time, a few rows at once, while other strokes are painted.
 */
typedef struct {
    PixelSource source;
    Spans spans;
} Fetch;

INLINE void fetch_some(Fetch *fetch)
{
    const unsigned top = lowest_bit(fetch->spans) / 2;
    UNROLLED
    for (int y = 0; y < FETCH_ROWS; y++)
        __builtin_prefetch(source_row(fetch->source, top + y) + TILE_WIDTH - 1, 0, 2);
    fetch->spans &= SPANS_ALL << 2 * FETCH_ROWS << 2 * top;
}

INLINE void fetch_rest(Fetch *fetch)
{
    while (fetch->spans)
        fetch_some(fetch);
}

/* Leaves the last solid stroke for the caller to fetch. */
INLINE Fetch begin_fetch(const Culler *culler, int index)
{
    Fetch fetch = {0};
    for (const Stroke *stroke =
             &culler->strokes[index < REGION_TILES ? culler->tiles[index].hindmost : 0];
         stroke->manner & MANNER_SOLID; stroke = &culler->strokes[stroke->next]) {
        const Fetch next = {stroke->source, stroke->copied | stroke->blended};
        if (fetch.spans) {
            fetch_rest(&fetch);
            /* It may begin in this tile, so no tile before has fetched the line to its left. */
            fetch = next;
            fetch.source.corner -= CACHE_LINE_BYTES - sizeof(uint32_t);
            fetch_rest(&fetch);
        }
        fetch = next;
    }
    return fetch;
}

void SIMD(kernel_fetch)(const Culler *culler, int index)
{
    Fetch fetch = begin_fetch(culler, index);
    fetch_rest(&fetch);
}

void SIMD(kernel_paint)(const Culler *culler, int index, Tile *tile, int ahead)
{
    const Stroke *const strokes = culler->strokes;
    const Stroke *stroke = &strokes[culler->tiles[index].hindmost];
    Fetch fetch = begin_fetch(culler, ahead);
    tile->borrowed = 0;
    if (!(stroke->manner & (MANNER_TINTED | MANNER_WARPED))) {
        lay_ground(tile, stroke, culler->tiles[index].fronts);
        stroke = &strokes[stroke->next];
    }
    for (; stroke != strokes; stroke = &strokes[stroke->next]) {
        if (fetch.spans)
            fetch_some(&fetch);
        if (stroke->manner & (MANNER_TINTED | MANNER_CUT | MANNER_WARPED))
            paint_specially(tile, stroke, culler->area.x + index * TILE_WIDTH, culler->area.y);
        else if (stroke->manner & MANNER_DISTANT)
            paint_plainly(tile, stroke, true);
        else
            paint_plainly(tile, stroke, false);
    }
    fetch_rest(&fetch);
}

void SIMD(kernel_mix)(Tile *tile, const Tile *other, int share)
{
    for (int y = 0; y < TILE_HEIGHT; y++) {
        const uint32_t *from = tile_row(other, y);
        const uint32_t *to = tile_row(tile, y);
        UNROLLED
        for (int x = 0; x < TILE_WIDTH; x += LANES)
            store(tile->pixels[y] + x, mix(load(from + x), load(to + x), (uint8_t)share));
    }
    tile->borrowed = 0;
}
