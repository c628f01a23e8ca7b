/*
 * Arithmetic on spans of premultiplied pixels. NEON has its own, as it can load each channel into
 * a register of its own. Both give the same bits.
 */
#pragma once

#include "render/simd/vector.h"

/* A filter weighs a pixel against the one to its right in 64ths, and the row below more finely. */
#define ACROSS_BITS 6

#ifdef __ARM_NEON
typedef uint8x8x4_t Span;
typedef uint8_t ColumnMask;
typedef uint16x8x2_t WideRow;
#else
typedef struct {
    Pixels parts[SPAN_VECTORS];
} Span;
typedef uint32_t ColumnMask;
/* LANES pixels with sixteen bits for each channel, in whatever order suits the processor. */
typedef struct {
    Words val[2];
} WideRow;
#endif

/* Where LANES pixels come from in any row of an upright warp. */
typedef struct {
    _Alignas(VECTOR_BYTES) uint32_t offsets[LANES];
    Pixels weights[2], orders[2];
} Columns;

INLINE Span load_span(const uint32_t *from);
INLINE void store_span(uint32_t *to, Span span);
INLINE Span tint_span(Span span, uint32_t tint);
/* `under` is taken to be opaque. */
INLINE Span blend(Span under, Span over);
/* `over` is first tinted, and left out where `columns` is 0 rather than all ones. */
INLINE Span blend_tinted(Span under, Span over, const ColumnMask *columns, uint32_t tint);
/* The same for a tint that is not opaque, rounded only once. */
INLINE Span blend_faded(Span under, Span over, const ColumnMask *columns, uint32_t tint);
/* The bits of blend_faded, where all of `over` is opaque. */
INLINE Span blend_faded_solid(Span under, Span over, uint32_t tint);
/* `share` of `second`, from 1 to 255 256ths, and the rest of `first`. */
INLINE Pixels mix(Pixels first, Pixels second, uint8_t share);
/* A whole row of a tile. */
INLINE void pack_rgb565(void *to, const uint32_t *from);
/*
 * Each lane mixes the two pixels that are `offsets` bytes from `upper` with the two from `lower`.
 * The high half of its `fractions` is the way across, and the low half the way down.
 */
INLINE Pixels filter(const char *upper, const char *lower, const uint32_t offsets[LANES],
                     Pixels fractions);
/*
 * `filter` in its two steps, so that rows can share the first. The offsets rise or fall evenly, by
 * at most a pixel and a half. `down` has 15 bits.
 */
INLINE Columns columns_for(const uint32_t offsets[LANES], Pixels fractions);
INLINE WideRow filter_row(const char *row, const Columns *columns);
INLINE Pixels filter_between(WideRow upper, WideRow lower, uint16_t down);

#ifdef __ARM_NEON
#include "render/simd/colors_neon.h"
#else
#include "render/simd/colors_words.h"
#endif

/* A bit for each Span that it takes to paint these. */
INLINE Spans spans_to_visit(Spans spans)
{
    return PAINTS_ROWS ? spans_rows(spans) : spans;
}

/* Leaves in `copied` only what can be copied a Span at a time, and has the rest blended. */
INLINE void fit_spans(Spans *copied, Spans *blended)
{
    const Spans whole = PAINTS_ROWS ? (*copied & *copied >> 1 & SPANS_LEFT) * 3 : *copied;
    *blended |= *copied & ~whole;
    *copied = whole;
}

/* The same for a plain blend, which on whole rows costs less than a second loop's last branch. */
INLINE void fit_plain_spans(Spans *copied, Spans *blended)
{
    fit_spans(copied, blended);
    const Spans moved = PAINTS_ROWS ? *copied & -(Spans)(*blended != 0) : 0;
    *blended |= moved;
    *copied ^= moved;
}

#if PAINTS_ROWS
/* Those of its pixels that have no bit in `columns` come out clear. */
INLINE Span load_columns(const uint32_t *from, uint16_t columns)
{
    return (Span){{(Pixels)_mm512_maskz_loadu_epi32(columns, from)}};
}
#endif

INLINE Span span_of(const Pixels parts[SPAN_VECTORS])
{
#ifdef __ARM_NEON
    const uint8x16x2_t pairs = vuzpq_u8((Bytes)parts[0], (Bytes)parts[1]);
    const uint8x16x2_t planes = vuzpq_u8(pairs.val[0], pairs.val[1]);
    return (Span){{vget_low_u8(planes.val[0]), vget_high_u8(planes.val[0]),
                   vget_low_u8(planes.val[1]), vget_high_u8(planes.val[1])}};
#else
    return load_span((const uint32_t *)parts);
#endif
}

/* Puts sampled pixels in a Span of the tile, or blends them over it. */
INLINE void put_sampled(Tile *tile, const Pixels parts[SPAN_VECTORS], size_t span, bool blends)
{
    uint32_t *const to = tile_span(tile, span);
    if (blends) {
        store_span(to, blend(load_span(to), span_of(parts)));
        return;
    }
    UNROLLED
    for (int i = 0; i < SPAN_VECTORS; i++)
        store(to + i * LANES, parts[i]);
}
