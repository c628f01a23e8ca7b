/* Arithmetic on vectors of premultiplied pixels. Every instruction set gives the same bits. */
#pragma once

#include "render/simd/vector.h"

/* A filter weighs a pixel against the one to its right in 64ths, and the row below more finely. */
#define ACROSS_BITS 6

#define LANE_ALPHA_BYTES(i) 4 * (i) + 3, 4 * (i) + 3, 4 * (i) + 3, 4 * (i) + 3

INLINE uint64_t load_pair(const uint32_t *pixels)
{
    uint64_t pair;
    memcpy(&pair, pixels, sizeof pair);
    return pair;
}

#ifdef __ARM_NEON

/* Channel by channel, with 255 for 1. */
INLINE Pixels multiply(Pixels a, Pixels b)
{
    const uint16x8_t low = vmull_u8(vget_low_u8((Bytes)a), vget_low_u8((Bytes)b));
    const uint16x8_t high = vmull_u8(vget_high_u8((Bytes)a), vget_high_u8((Bytes)b));
    return (Pixels)vcombine_u8(vraddhn_u16(low, vrshrq_n_u16(low, 8)),
                               vraddhn_u16(high, vrshrq_n_u16(high, 8)));
}

/* Each lane's top byte, four times over. */
INLINE Pixels spread_top_bytes(Pixels lanes)
{
#ifdef __aarch64__
    return (Pixels)__builtin_shufflevector((Bytes)lanes, (Bytes)lanes, EACH_LANE(LANE_ALPHA_BYTES));
#else
    const uint8x8_t order = {LANE_ALPHA_BYTES(0), LANE_ALPHA_BYTES(1)};
    return (Pixels)vcombine_u8(vtbl1_u8(vget_low_u8((Bytes)lanes), order),
                               vtbl1_u8(vget_high_u8((Bytes)lanes), order));
#endif
}

INLINE Pixels blend(Pixels under, Pixels over)
{
    return (Pixels)((Bytes)over + (Bytes)multiply(under, spread_top_bytes(~over)));
}

INLINE Pixels blend_tinted(Pixels under, Pixels over, Pixels tint)
{
    return blend(under, multiply(over, tint));
}

/* `share` of `to`, from 1 to 255 256ths, and the rest of `from`. */
INLINE Pixels mix(Pixels from, Pixels to, uint8_t share)
{
    const uint8x8_t some = vdup_n_u8(share);
    const uint8x8_t rest = vdup_n_u8(-share);
    const uint16x8_t low = vmlal_u8(vmull_u8(vget_low_u8((Bytes)from), rest), vget_low_u8((Bytes)to), some);
    const uint16x8_t high = vmlal_u8(vmull_u8(vget_high_u8((Bytes)from), rest), vget_high_u8((Bytes)to), some);
    return (Pixels)vcombine_u8(vrshrn_n_u16(low, 8), vrshrn_n_u16(high, 8));
}

/* Two pixels, each mixed with the one to its right, times 64. */
INLINE Shorts filter_across(const uint32_t *first, const uint32_t *second, uint8x8_t across)
{
    const uint32x2x2_t sides = vtrn_u32(vld1_u32(first), vld1_u32(second));
    const uint16x8_t left = vmull_u8((uint8x8_t)sides.val[0], (1 << ACROSS_BITS) - across);
    return (Shorts)vmlal_u8(left, (uint8x8_t)sides.val[1], across);
}

INLINE Pixels filter(const uint32_t *upper, const uint32_t *lower, const uint32_t index[LANES],
                     Pixels fractions)
{
    const Bytes across = (Bytes)spread_top_bytes(fractions) >> (8 - ACROSS_BITS);
    const Words down = (Words)fractions >> 1;
    const Words downs[] = {__builtin_shufflevector(down, down, 0, 0, 0, 0, 2, 2, 2, 2),
                           __builtin_shufflevector(down, down, 4, 4, 4, 4, 6, 6, 6, 6)};
    uint8x8_t halves[2];
    UNROLLED
    for (int i = 0; i < 2; i++, index += 2) {
        const uint8x8_t shares = i ? vget_high_u8(across) : vget_low_u8(across);
        const Shorts top = filter_across(upper + index[0], upper + index[1], shares);
        const Shorts bottom = filter_across(lower + index[0], lower + index[1], shares);
        const Shorts mixed = top + vqdmulhq_s16(bottom - top, (Shorts)downs[i]);
        halves[i] = vrshrn_n_u16((Words)mixed, ACROSS_BITS);
    }
    return (Pixels)vcombine_u8(halves[0], halves[1]);
}

#else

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
    return (Pixels)(channels.blue_red | channels.green_alpha << 8);
}

/* With 255 for 1, rounded. */
INLINE Words times(Words a, Words b)
{
    const Words product = a * b + 128;
#ifdef X86
    return (Words)X86(mulhi_epu16)((Native)product, X86(set1_epi16)(257));
#else
    return (product + (product >> 8)) >> 8;
#endif
}

INLINE Channels multiply_channels(Channels a, Channels b)
{
    return (Channels){times(a.blue_red, b.blue_red), times(a.green_alpha, b.green_alpha)};
}

INLINE Pixels multiply(Pixels a, Pixels b)
{
    return join(multiply_channels(split(a), split(b)));
}

INLINE Words spread_high_words(Words words)
{
    return __builtin_shufflevector(words, words, EACH_LANE(LANE_HIGH_WORDS));
}

INLINE Pixels blend(Pixels under, Pixels over)
{
#ifdef __AVX2__
    const Native order = (Native)((Pixels){0, 4, 8, 12, 0, 4, 8, 12} * 0x10001 + 0x80038003);
    const Words clear = (Words)_mm256_shuffle_epi8((Native)~over, order);
#else
    const Words clear = spread_high_words((Words)~over >> 8);
#endif
    const Pixels through = join(multiply_channels(split(under), (Channels){clear, clear}));
    return (Pixels)((Bytes)over + (Bytes)through);
}

INLINE Pixels blend_tinted(Pixels under, Pixels over, Pixels tint)
{
    const Channels tinted = multiply_channels(split(over), split(tint));
    const Words clear = spread_high_words(tinted.green_alpha) ^ 0xff;
    const Channels through = multiply_channels(split(under), (Channels){clear, clear});
    return join((Channels){tinted.blue_red + through.blue_red,
                           tinted.green_alpha + through.green_alpha});
}

INLINE Pixels mix(Pixels from, Pixels to, uint8_t share)
{
    const Channels a = split(from);
    const Channels b = split(to);
    const uint16_t rest = 256 - share;
    return (Pixels)((a.blue_red * rest + b.blue_red * share + 128) >> 8 |
                    ((a.green_alpha * rest + b.green_alpha * share + 128) & 0xff00));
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
    return (Words)_mm256_mulhrs_epi16((Native)top, _mm256_set1_epi16(1 << (15 - ACROSS_BITS)));
#else
    return (top + (1 << (ACROSS_BITS - 1))) >> ACROSS_BITS;
#endif
}

#ifdef __AVX2__

/* Pixels 0, 1, 4 and 5, each mixed with the one to its right. The gather instructions are slower. */
INLINE Words filter_across(const uint32_t *pixels, const uint32_t *index, Native weights)
{
#define PAIR(i) _mm256_set1_epi64x((int64_t)load_pair(pixels + index[i]))
    const Native pairs = _mm256_blend_epi32(_mm256_blend_epi32(PAIR(0), PAIR(1), 0xcc),
                                            _mm256_blend_epi32(PAIR(4), PAIR(5), 0xcc), 0xf0);
    const Native by_channel = (Native)((Pixels){0, 2, 8, 10, 0, 2, 8, 10} * 0x01010101 + 0x05010400);
    return (Words)_mm256_maddubs_epi16(_mm256_shuffle_epi8(pairs, by_channel), weights);
}

INLINE Pixels filter(const uint32_t *upper, const uint32_t *lower, const uint32_t index[LANES],
                     Pixels fractions)
{
    /* In each lane's high word, a byte for the left pixel and one for the right. */
    const Words weights = ((Words)fractions >> (16 - ACROSS_BITS)) * 255 + (1 << ACROSS_BITS);
    const Words down = (Words)fractions >> 1;
    Words halves[2];
    UNROLLED
    for (int i = 0; i < 2; i++, index += 2) {
        const Pixels low_words = ((Pixels){0, 0, 4, 4, 0, 0, 4, 4} + 8 * i) * 0x01010101 + 0x01000100;
        const Native across = _mm256_shuffle_epi8((Native)weights, (Native)(low_words + 0x02020202));
        halves[i] = filter_down(filter_across(upper, index, across), filter_across(lower, index, across),
                                (Words)_mm256_shuffle_epi8((Native)down, (Native)low_words));
    }
    return (Pixels)_mm256_packus_epi16((Native)halves[0], (Native)halves[1]);
}

#else

INLINE Channels filter_across(const uint32_t *pixels, const uint32_t *index, Words across)
{
    const Pixels first = (Pixels)(Pairs){load_pair(pixels + index[0]), load_pair(pixels + index[1])};
    const Pixels last = (Pixels)(Pairs){load_pair(pixels + index[2]), load_pair(pixels + index[3])};
    const Channels left = split(__builtin_shufflevector(first, last, EACH_LANE(LANE_EVEN)));
    const Channels right = split(__builtin_shufflevector(first, last, EACH_LANE(LANE_ODD)));
    const Words rest = (1 << ACROSS_BITS) - across;
    return (Channels){left.blue_red * rest + right.blue_red * across,
                      left.green_alpha * rest + right.green_alpha * across};
}

INLINE Pixels filter(const uint32_t *upper, const uint32_t *lower, const uint32_t index[LANES],
                     Pixels fractions)
{
    const Words across = spread_high_words((Words)fractions) >> (16 - ACROSS_BITS);
    const Words down = __builtin_shufflevector((Words)fractions, (Words)fractions, EACH_LANE(LANE_LOW_WORDS)) >> 1;
    const Channels top = filter_across(upper, index, across);
    const Channels bottom = filter_across(lower, index, across);
    return join((Channels){filter_down(top.blue_red, bottom.blue_red, down),
                           filter_down(top.green_alpha, bottom.green_alpha, down)});
}

#endif
#endif
