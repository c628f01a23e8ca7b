/* colors.h in 16-bit words, for x86 and for processors with no vector unit. */
#pragma once

#include "render/simd/colors.h"

/* Pixels with sixteen bits for each channel. */
typedef struct {
    Words blue_red, green_alpha;
} Channels;

INLINE Channels split(Pixels pixels)
{
    return (Channels){(Words)pixels & 0xff, (Words)pixels >> 8};
}

INLINE Pixels join(Channels channels)
{
#if PAINTS_ROWS
    const Native low_bytes = (Native)(LANE_NUMBERS % 4 * 4 * 0x01010101 + 0x02020000);
    return (Pixels)_mm512_mask_shuffle_epi8((Native)channels.blue_red, 0xaaaaaaaaaaaaaaaa,
                                            (Native)channels.green_alpha, low_bytes);
#else
    return (Pixels)(channels.blue_red | channels.green_alpha << 8);
#endif
}

/* `raised` has had 128 added, so this rounds. */
INLINE Words over_255(Words raised)
{
#ifdef X86
    return (Words)X86(mulhi_epu16)((Native)raised, X86(set1_epi16)(257));
#else
    return (raised + (raised >> 8)) >> 8;
#endif
}

/* With 255 for 1, rounded. */
INLINE Words times(Words a, Words b)
{
    return over_255(a * b + 128);
}

INLINE Channels multiply_channels(Channels a, Channels b)
{
    return (Channels){times(a.blue_red, b.blue_red), times(a.green_alpha, b.green_alpha)};
}

INLINE Channels tinted(Pixels pixels, uint32_t tint)
{
    return multiply_channels(split(pixels), split((Pixels){0} + tint));
}

INLINE Span load_span(const uint32_t *from)
{
    Span span;
    UNROLLED
    for (int i = 0; i < SPAN_VECTORS; i++)
        span.parts[i] = load(from + i * LANES);
    return span;
}

INLINE void store_span(uint32_t *to, Span span)
{
    UNROLLED
    for (int i = 0; i < SPAN_VECTORS; i++)
        store(to + i * LANES, span.parts[i]);
}

INLINE Span tint_span(Span span, uint32_t tint)
{
    UNROLLED
    for (int i = 0; i < SPAN_VECTORS; i++)
        span.parts[i] = join(tinted(span.parts[i], tint));
    return span;
}

INLINE Words spread_high_words(Words words)
{
    return __builtin_shufflevector(words, words, EACH_LANE(LANE_HIGH_WORDS));
}

/* What each pixel lets through, in both its words. */
INLINE void find_clearness(Span over, Words clear[SPAN_VECTORS])
{
#ifdef __AVX2__
    const Native order = (Native)(LANE_NUMBERS % 4 * 4 * 0x10001 + 0x80038003);
    clear[0] = (Words)X86(shuffle_epi8)((Native)~over.parts[0], order);
#else
    const Words all =
        narrow_to_words((Ints)(over.parts[0] >> 24), (Ints)(over.parts[1] >> 24)) ^ 0xff;
    clear[0] = __builtin_shufflevector(all, all, 0, 0, 1, 1, 2, 2, 3, 3);
    clear[1] = __builtin_shufflevector(all, all, 4, 4, 5, 5, 6, 6, 7, 7);
#endif
}

INLINE Span blend(Span under, Span over)
{
    Words clear[SPAN_VECTORS];
    find_clearness(over, clear);
    UNROLLED
    for (int i = 0; i < SPAN_VECTORS; i++) {
        const Pixels through =
            join(multiply_channels(split(under.parts[i]), (Channels){clear[i], clear[i]}));
        under.parts[i] = (Pixels)((Bytes)over.parts[i] + (Bytes)through);
    }
    return under;
}

INLINE Span blend_tinted(Span under, Span over, const ColumnMask *columns, uint32_t tint)
{
    UNROLLED
    for (int i = 0; i < SPAN_VECTORS; i++) {
        const Channels top = tinted(over.parts[i] & load(columns + i * LANES), tint);
        const Words clear = spread_high_words(top.green_alpha) ^ 0xff;
        const Channels through = multiply_channels(split(under.parts[i]), (Channels){clear, clear});
        under.parts[i] = join(
            (Channels){top.blue_red + through.blue_red, top.green_alpha + through.green_alpha});
    }
    return under;
}

INLINE Pixels weigh(Channels top, Channels weights, Channels bottom, Words clear)
{
    return join((Channels){
        over_255(top.blue_red * weights.blue_red + bottom.blue_red * clear + 128),
        over_255(top.green_alpha * weights.green_alpha + bottom.green_alpha * clear + 128)});
}

INLINE Span blend_faded(Span under, Span over, const ColumnMask *columns, uint32_t tint)
{
    const Channels weights = split((Pixels){0} + tint);
    UNROLLED
    for (int i = 0; i < SPAN_VECTORS; i++) {
        const Channels top = split(over.parts[i] & load(columns + i * LANES));
        const Words clear = spread_high_words(times(top.green_alpha, weights.green_alpha)) ^ 0xff;
        under.parts[i] = weigh(top, weights, split(under.parts[i]), clear);
    }
    return under;
}

INLINE Span blend_faded_solid(Span under, Span over, uint32_t tint)
{
#ifdef __AVX2__
    /* The instruction takes signed pixels, so they go in less 128, which `lost` makes up. */
    const Native weights =
        X86(unpacklo_epi8)((Native)((Pixels){0} + tint), X86(set1_epi8)((char)(~tint >> 24)));
    const Words lost = (Words)X86(maddubs_epi16)(weights, X86(set1_epi8)(1)) * 128 + 128;
    const Native top = (Native)(over.parts[0] ^ 0x80808080);
    const Native bottom = (Native)(under.parts[0] ^ 0x80808080);
    const Words low = (Words)X86(maddubs_epi16)(weights, X86(unpacklo_epi8)(top, bottom));
    const Words high = (Words)X86(maddubs_epi16)(weights, X86(unpackhi_epi8)(top, bottom));
    return (Span){
        {(Pixels)X86(packus_epi16)((Native)over_255(low + lost), (Native)over_255(high + lost))}};
#else
    UNROLLED
    for (int i = 0; i < SPAN_VECTORS; i++)
        under.parts[i] = weigh(split(over.parts[i]), split((Pixels){0} + tint),
                               split(under.parts[i]), (Words){0} + (uint16_t)(~tint >> 24));
    return under;
#endif
}

INLINE Pixels mix(Pixels first, Pixels second, uint8_t share)
{
    const Channels a = split(first);
    const Channels b = split(second);
    const uint16_t rest = 256 - share;
    return (Pixels)((a.blue_red * rest + b.blue_red * share + 128) >> 8 |
                    ((a.green_alpha * rest + b.green_alpha * share + 128) & 0xff00));
}

/* With the top bit repeated through the high half, so that packing with saturation keeps it. */
INLINE Ints to_rgb565(Pixels pixels)
{
    return (Ints)((pixels << 8 & 0xf8000000) | (pixels << 11 & 0x07e00000) |
                  (pixels << 13 & 0x001f0000)) >>
           16;
}

INLINE void pack_rgb565(void *to, const uint32_t *from)
{
#if PAINTS_ROWS
    _mm256_storeu_si256(to, _mm512_cvtepi32_epi16((Native)to_rgb565(load(from))));
#else
    UNROLLED
    for (int i = 0; i < TILE_WIDTH; i += 2 * LANES)
        store((char *)to + 2 * i, (Pixels)narrow_to_words(to_rgb565(load(from + i)),
                                                          to_rgb565(load(from + i + LANES))));
#endif
}

INLINE uint64_t load_pair(const char *pixels)
{
    uint64_t pair;
    memcpy(&pair, pixels, sizeof pair);
    return pair;
}

/* From values times 64, and 15 bits of the way down. */
INLINE Words filter_down(Words top, Words bottom, Words down)
{
    const Shorts rise = (Shorts)(bottom - top);
#ifdef X86
    top += (Words)X86(mulhi_epi16)((Native)(rise + rise), (Native)down);
#else
    for (int i = 0; i < 2 * LANES; i++)
        top[i] += (uint16_t)(rise[i] * down[i] >> 15);
#endif
#ifdef __AVX2__
    return (Words)X86(mulhrs_epi16)((Native)top, X86(set1_epi16)(1 << (15 - ACROSS_BITS)));
#else
    return (top + (1 << (ACROSS_BITS - 1))) >> ACROSS_BITS;
#endif
}

#ifdef __AVX2__

/* For the first two of each four pixels, their pairs as raster_pairs has them. A gather is slower.
 */
INLINE Native gather_pairs(const char *pixels, const uint32_t *offsets)
{
#if PAINTS_ROWS
    Native pairs = _mm512_set1_epi64((int64_t)load_pair(pixels + offsets[0]));
    UNROLLED
    for (int i = 1; i < LANES / 2; i++) {
        const Native pair = _mm512_set1_epi64((int64_t)load_pair(pixels + offsets[2 * i - i % 2]));
        /* Takes the bits of `pair` where the second has them set. */
        pairs = _mm512_ternarylogic_epi64(pairs, (Native)(LANE_NUMBERS / 2 == i), pair, 0xb8);
    }
#else
#define PAIR(i) _mm256_set1_epi64x((int64_t)load_pair(pixels + offsets[i]))
    const Native pairs = _mm256_blend_epi32(_mm256_blend_epi32(PAIR(0), PAIR(1), 0xcc),
                                            _mm256_blend_epi32(PAIR(4), PAIR(5), 0xcc), 0xf0);
#endif
    const Native by_channel =
        (Native)((LANE_NUMBERS % 2 * 2 + (LANE_NUMBERS & 2) * 4) * 0x01010101 + 0x05010400);
    return X86(shuffle_epi8)(pairs, by_channel);
}

/* The first two of each four pixels if `half` is 0, and otherwise the last two. */
INLINE Words filter_half(Native upper, Native lower, Pixels fractions, int half)
{
    /* In each lane's high word, a byte for the left pixel and one for the right. */
    const Words weights = ((Words)fractions >> (16 - ACROSS_BITS)) * 255 + (1 << ACROSS_BITS);
    const Pixels low_words = ((LANE_NUMBERS & 2) * 2 + 8 * half) * 0x01010101 + 0x01000100;
    const Native across = X86(shuffle_epi8)((Native)weights, (Native)(low_words + 0x02020202));
    return filter_down(
        (Words)X86(maddubs_epi16)(upper, across), (Words)X86(maddubs_epi16)(lower, across),
        (Words)X86(shuffle_epi8)((Native)((Words)fractions >> 1), (Native)low_words));
}

INLINE Pixels filter(const char *upper, const char *lower, const uint32_t offsets[LANES],
                     Pixels fractions)
{
    Words halves[2];
    UNROLLED
    for (int i = 0; i < 2; i++, offsets += 2)
        halves[i] =
            filter_half(gather_pairs(upper, offsets), gather_pairs(lower, offsets), fractions, i);
    return (Pixels)X86(packus_epi16)((Native)halves[0], (Native)halves[1]);
}

/* For the first of each four pixels, its upper pair and its lower one. */
INLINE Native gather_squares(const uint64_t *pairs, const uint32_t *offsets)
{
#define SQUARE(i) _mm_loadu_si128((const void *)((const uint16_t *)pairs + offsets[i]))
#if PAINTS_ROWS
    const Native first = _mm512_inserti32x4(_mm512_castsi128_si512(SQUARE(0)), SQUARE(4), 1);
    return _mm512_inserti32x4(_mm512_inserti32x4(first, SQUARE(8), 2), SQUARE(12), 3);
#else
    return _mm256_inserti128_si256(_mm256_castsi128_si256(SQUARE(0)), SQUARE(4), 1);
#endif
}

/* `filter` from raster_pairs, with half the loads. `offsets` count as if a pair were one pixel. */
#define FILTERS_PAIRS
INLINE Pixels filter_pairs(const uint64_t *pairs, const uint32_t offsets[LANES], Pixels fractions)
{
    Words halves[2];
    UNROLLED
    for (int i = 0; i < 2; i++, offsets += 2) {
        const Native even = gather_squares(pairs, offsets),
                     odd = gather_squares(pairs, offsets + 1);
        halves[i] = filter_half(X86(unpacklo_epi64)(even, odd), X86(unpackhi_epi64)(even, odd),
                                fractions, i);
    }
    return (Pixels)X86(packus_epi16)((Native)halves[0], (Native)halves[1]);
}

/*
 * Each two pixels come from four that lie together, and each sixteen from twenty-five. So a load or
 * two and a shuffle find them.
 */
INLINE Columns columns_for(const uint32_t offsets[LANES], Pixels fractions)
{
    Columns columns;
    const Pixels weights = ((fractions >> (32 - ACROSS_BITS)) * 255 + (1 << ACROSS_BITS)) * 0x10001;
    const Pixels own = load(offsets);
#if PAINTS_ROWS
    const Pixels first = (Pixels){0} + MIN(offsets[0], offsets[LANES - 1]);
#else
    const Pixels first =
        (Pixels)_mm256_min_epu32((Native)own, _mm256_shuffle_epi32((Native)own, 0xb1));
#endif
    const Pixels orders = (own - first) * 0x01010101;
    const Pixels by_channel = (LANE_NUMBERS & 1) * 0x02020202 + 0x05010400;
    store(columns.offsets, first);
    columns.weights[0] = (Pixels)X86(unpacklo_epi32)((Native)weights, (Native)weights);
    columns.weights[1] = (Pixels)X86(unpackhi_epi32)((Native)weights, (Native)weights);
    columns.orders[0] = (Pixels)X86(unpacklo_epi32)((Native)orders, (Native)orders) + by_channel;
    columns.orders[1] = (Pixels)X86(unpackhi_epi32)((Native)orders, (Native)orders) + by_channel;
    return columns;
}

INLINE WideRow filter_row(const char *row, const Columns *columns)
{
    WideRow wide;
    UNROLLED
    for (int i = 0; i < 2; i++) {
#if PAINTS_ROWS
        const char *const first = row + columns->offsets[0];
        const Native pairs =
            _mm512_permutex2var_epi8((Native)load(first), (Native)columns->orders[i],
                                     _mm512_maskz_loadu_epi32(0x1ff, first + VECTOR_BYTES));
#else
        const Native near = _mm256_loadu2_m128i((const void *)(row + columns->offsets[2 * i + 4]),
                                                (const void *)(row + columns->offsets[2 * i]));
        const Native pairs = _mm256_shuffle_epi8(near, (Native)columns->orders[i]);
#endif
        wide.val[i] = (Words)X86(maddubs_epi16)(pairs, (Native)columns->weights[i]);
    }
    return wide;
}

INLINE Pixels filter_between(WideRow upper, WideRow lower, uint16_t down)
{
    return (Pixels)X86(packus_epi16)(
        (Native)filter_down(upper.val[0], lower.val[0], (Words){0} + down),
        (Native)filter_down(upper.val[1], lower.val[1], (Words){0} + down));
}

#else

INLINE Channels filter_across(const char *pixels, const uint32_t *offsets, Words across)
{
    const Pixels first =
        (Pixels)(Pairs){load_pair(pixels + offsets[0]), load_pair(pixels + offsets[1])};
    const Pixels last =
        (Pixels)(Pairs){load_pair(pixels + offsets[2]), load_pair(pixels + offsets[3])};
    const Channels left = split(__builtin_shufflevector(first, last, EACH_LANE(LANE_EVEN)));
    const Channels right = split(__builtin_shufflevector(first, last, EACH_LANE(LANE_ODD)));
    const Words rest = (1 << ACROSS_BITS) - across;
    return (Channels){left.blue_red * rest + right.blue_red * across,
                      left.green_alpha * rest + right.green_alpha * across};
}

INLINE Pixels filter(const char *upper, const char *lower, const uint32_t offsets[LANES],
                     Pixels fractions)
{
    const Words across = spread_high_words((Words)fractions) >> (16 - ACROSS_BITS);
    const Words down =
        __builtin_shufflevector((Words)fractions, (Words)fractions, EACH_LANE(LANE_LOW_WORDS)) >> 1;
    const Channels top = filter_across(upper, offsets, across);
    const Channels bottom = filter_across(lower, offsets, across);
    return join((Channels){filter_down(top.blue_red, bottom.blue_red, down),
                           filter_down(top.green_alpha, bottom.green_alpha, down)});
}

INLINE Columns columns_for(const uint32_t offsets[LANES], Pixels fractions)
{
    Columns columns = {
        .weights = {(Pixels)(spread_high_words((Words)fractions) >> (16 - ACROSS_BITS))}};
    store(columns.offsets, load(offsets));
    return columns;
}

INLINE WideRow filter_row(const char *row, const Columns *columns)
{
    const Channels wide = filter_across(row, columns->offsets, (Words)columns->weights[0]);
    return (WideRow){{wide.blue_red, wide.green_alpha}};
}

INLINE Pixels filter_between(WideRow upper, WideRow lower, uint16_t down)
{
    return join((Channels){filter_down(upper.val[0], lower.val[0], (Words){0} + down),
                           filter_down(upper.val[1], lower.val[1], (Words){0} + down)});
}

#endif
