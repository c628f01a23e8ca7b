/* colors.h for NEON. */
#pragma once

#include "render/simd/colors.h"

enum {
    BLUE,
    GREEN,
    RED,
    ALPHA
};

INLINE Span load_span(const uint32_t *from)
{
    return vld4_u8((const uint8_t *)from);
}

INLINE void store_span(uint32_t *to, Span span)
{
    vst4_u8((uint8_t *)to, span);
}

INLINE uint8x8_t over_255(uint16x8_t product)
{
    return vraddhn_u16(product, vrshrq_n_u16(product, 8));
}

/* With 255 for 1, rounded. */
INLINE uint8x8_t times(uint8x8_t a, uint8x8_t b)
{
    return over_255(vmull_u8(a, b));
}

INLINE Span blend(Span under, Span over)
{
    UNROLLED
    for (int i = BLUE; i <= RED; i++)
        under.val[i] = over.val[i] + times(under.val[i], ~over.val[ALPHA]);
    under.val[ALPHA] = vdup_n_u8(0xff);
    return under;
}

INLINE Span tinted(Span span, uint32_t tint, uint8x8_t kept)
{
    UNROLLED
    for (int i = BLUE; i <= ALPHA; i++)
        span.val[i] = times(span.val[i], vdup_n_u8(tint >> 8 * i) & kept);
    return span;
}

INLINE Span blend_tinted(Span under, Span over, const ColumnMask *columns, uint32_t tint)
{
    return blend(under, tinted(over, tint, vld1_u8(columns)));
}

INLINE Span weigh_spans(Span under, Span over, uint32_t tint, uint8x8_t kept, uint8x8_t clear)
{
    UNROLLED
    for (int i = BLUE; i <= RED; i++)
        under.val[i] = over_255(
            vmlal_u8(vmull_u8(over.val[i], vdup_n_u8(tint >> 8 * i) & kept), under.val[i], clear));
    under.val[ALPHA] = vdup_n_u8(0xff);
    return under;
}

INLINE Span blend_faded(Span under, Span over, const ColumnMask *columns, uint32_t tint)
{
    const uint8x8_t kept = vld1_u8(columns);
    return weigh_spans(under, over, tint, kept,
                       ~times(over.val[ALPHA], vdup_n_u8(tint >> 24) & kept));
}

INLINE Span blend_faded_solid(Span under, Span over, uint32_t tint)
{
    return weigh_spans(under, over, tint, vdup_n_u8(0xff), vdup_n_u8(~tint >> 24));
}

INLINE Span tint_span(Span span, uint32_t tint)
{
    return tinted(span, tint, vdup_n_u8(0xff));
}

INLINE Pixels mix(Pixels first, Pixels second, uint8_t share)
{
    const uint8x8_t rest = vdup_n_u8(-share), part = vdup_n_u8(share);
    const Words low =
        vmlal_u8(vmull_u8(vget_low_u8((Bytes)first), rest), vget_low_u8((Bytes)second), part);
    const Words high =
        vmlal_u8(vmull_u8(vget_high_u8((Bytes)first), rest), vget_high_u8((Bytes)second), part);
    return (Pixels)vcombine_u8(vrshrn_n_u16(low, 8), vrshrn_n_u16(high, 8));
}

INLINE void pack_rgb565(void *to, const uint32_t *from)
{
    UNROLLED
    for (int i = 0; i < TILE_WIDTH; i += SPAN_WIDTH) {
        const Span span = load_span(from + i);
        const uint16x8_t red_green =
            vsriq_n_u16(vshll_n_u8(span.val[RED], 8), vshll_n_u8(span.val[GREEN], 8), 5);
        store((char *)to + 2 * i,
              (Pixels)vsriq_n_u16(red_green, vshll_n_u8(span.val[BLUE], 8), 11));
    }
}

/* Two pixels, each mixed with the one to its right, times 64. Those on the left weigh first. */
INLINE Words filter_two(const char *pixels, const uint32_t offsets[2], Bytes weights)
{
    const uint32x2_t first = vld1_u32((const uint32_t *)(pixels + offsets[0]));
    const uint32x2_t second = vld1_u32((const uint32_t *)(pixels + offsets[1]));
#ifdef __aarch64__
    const uint32x2_t none = {0};
    const Bytes sides = (Bytes)vzip1q_u32(vcombine_u32(first, none), vcombine_u32(second, none));
    return vmlal_high_u8(vmull_u8(vget_low_u8(sides), vget_low_u8(weights)), sides, weights);
#else
    const uint32x2x2_t sides = vzip_u32(first, second);
    return vmlal_u8(vmull_u8((uint8x8_t)sides.val[0], vget_low_u8(weights)),
                    (uint8x8_t)sides.val[1], vget_high_u8(weights));
#endif
}

INLINE WideRow filter_across(const char *pixels, const uint32_t *offsets, const Pixels weights[2])
{
    return (WideRow){{filter_two(pixels, offsets, (Bytes)weights[0]),
                      filter_two(pixels, offsets + 2, (Bytes)weights[1])}};
}

INLINE Pixels filter_down(WideRow top, WideRow bottom, uint32x4x2_t downs)
{
    uint8x8_t halves[2];
    UNROLLED
    for (int i = 0; i < 2; i++) {
        const Shorts rise =
            vqdmulhq_s16((Shorts)(bottom.val[i] - top.val[i]), (Shorts)downs.val[i]);
        halves[i] = vrshrn_n_u16(top.val[i] + (Words)rise, ACROSS_BITS);
    }
    return (Pixels)vcombine_u8(halves[0], halves[1]);
}

INLINE void find_weights(Pixels weights[2], Pixels fractions)
{
    const Pairs right = (Pairs)((fractions >> (32 - ACROSS_BITS)) * 0x01010101);
    const Pairs left = (Pairs)((1 << ACROSS_BITS) - (Bytes)right);
    weights[0] = (Pixels)__builtin_shufflevector(left, right, 0, 2);
    weights[1] = (Pixels)__builtin_shufflevector(left, right, 1, 3);
}

INLINE Pixels filter(const char *upper, const char *lower, const uint32_t offsets[LANES],
                     Pixels fractions)
{
    Pixels weights[2];
    find_weights(weights, fractions);
    const Pixels down = (Pixels)((Words)vsliq_n_u32(fractions, fractions, 16) >> 1);
    return filter_down(filter_across(upper, offsets, weights),
                       filter_across(lower, offsets, weights), vzipq_u32(down, down));
}

INLINE Columns columns_for(const uint32_t offsets[LANES], Pixels fractions)
{
    Columns columns;
    find_weights(columns.weights, fractions);
    store(columns.offsets, load(offsets));
    return columns;
}

INLINE WideRow filter_row(const char *row, const Columns *columns)
{
    return filter_across(row, columns->offsets, columns->weights);
}

INLINE Pixels filter_between(WideRow upper, WideRow lower, uint16_t way_down)
{
    const Pixels down = (Pixels)vdupq_n_u16(way_down);
    return filter_down(upper, lower, (uint32x4x2_t){{down, down}});
}
