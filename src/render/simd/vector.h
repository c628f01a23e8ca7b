/*
 * Vectors as wide as the instruction set being compiled for, and the few operations on them that
 * GCC's vector extensions cannot express well. Nothing else under simd/ names an instruction set.
 */
#pragma once

#include <string.h>

#include "render/kernels.h"

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif

#if defined(__AVX512BW__)
#define SIMD_NAME "avx512"
#define VECTOR_BYTES 64
#define X86(operation) _mm512_##operation
#define X86_WHOLE(operation) _mm512_##operation##_si512
typedef __m512i Native;
#elif defined(__AVX2__)
#define SIMD_NAME "avx2"
#define VECTOR_BYTES 32
#define X86(operation) _mm256_##operation
#define X86_WHOLE(operation) _mm256_##operation##_si256
typedef __m256i Native;
#elif defined(__SSE2__)
#define SIMD_NAME "sse2"
#define VECTOR_BYTES 16
#define X86(operation) _mm_##operation
#define X86_WHOLE(operation) _mm_##operation##_si128
typedef __m128i Native;
#elif defined(__ARM_NEON)
#define SIMD_NAME "neon"
#define VECTOR_BYTES 16
#else
#define SIMD_NAME "plain"
#define VECTOR_BYTES 16
#endif

/* The build gives each instruction set's copy of a function its own name. */
#ifndef SIMD_SUFFIX
#define SIMD_SUFFIX _base
#endif
#define SIMD(name) G_PASTE(name, SIMD_SUFFIX)

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

#define LANES (VECTOR_BYTES / 4)
/* Vectors in a cache line: a row of a tile, or the masks of all its rows. */
#define LINE_VECTORS (CACHE_LINE_BYTES / VECTOR_BYTES)

typedef uint8_t Bytes __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t Words __attribute__((vector_size(VECTOR_BYTES)));
typedef int16_t Shorts __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t Pixels __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t Ints __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t Pairs __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t HalfWords __attribute__((vector_size(VECTOR_BYTES / 2)));

#if LANES == 16
#define EACH_LANE(f)                                                                               \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), \
        f(15)
#elif LANES == 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#endif
#define LANE_ITSELF(i) (i)
#define LANE_EVEN(i) 2 * (i)
#define LANE_ODD(i) 2 * (i) + 1
#define LANE_EVEN_PAIR(i) 4 * (i), 4 * (i) + 2
#define LANE_EVEN_FOUR(i) 8 * (i), 8 * (i) + 2, 8 * (i) + 4, 8 * (i) + 6
#define LANE_ALPHA_BYTES(i) 4 * (i) + 3, 4 * (i) + 3, 4 * (i) + 3, 4 * (i) + 3
#define LANE_SECOND_BYTES(i) 4 * (i) + 1, 4 * (i) + 1, 4 * (i) + 1, 4 * (i) + 1
#define LANE_LOW_WORDS(i) 2 * (i), 2 * (i)
#define LANE_HIGH_WORDS(i) 2 * (i) + 1, 2 * (i) + 1
#define LANE_NUMBERS ((Pixels){EACH_LANE(LANE_ITSELF)})

INLINE Pixels load(const void *from)
{
    Pixels vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

INLINE void store(void *to, Pixels vector)
{
    memcpy(to, &vector, sizeof vector);
}

/* Stores past the cache, without first reading the line. `to` is aligned. */
INLINE void stream(void *to, Pixels vector)
{
#ifdef X86
    X86_WHOLE(stream)(to, (Native)vector);
#else
    store(to, vector);
#endif
}

INLINE void finish_streams(void)
{
#ifdef X86
    _mm_sfence();
#endif
}

/* The low halves of the lanes of two vectors, in order. */
INLINE Words narrow_to_words(Pixels first, Pixels second)
{
    return __builtin_shufflevector((Words)first, (Words)second, EACH_LANE(LANE_EVEN_PAIR));
}

INLINE Bytes narrow_to_bytes(Words first, Words second)
{
    return __builtin_shufflevector((Bytes)first, (Bytes)second, EACH_LANE(LANE_EVEN_FOUR));
}

/* The results of comparing four vectors, as a byte for each lane. */
INLINE Bytes narrow_truths(const Ints truths[4])
{
#if defined(X86) && VECTOR_BYTES == 16
    return (Bytes)_mm_packs_epi16(_mm_packs_epi32((Native)truths[0], (Native)truths[1]),
                                  _mm_packs_epi32((Native)truths[2], (Native)truths[3]));
#else
    return narrow_to_bytes(narrow_to_words((Pixels)truths[0], (Pixels)truths[1]),
                           narrow_to_words((Pixels)truths[2], (Pixels)truths[3]));
#endif
}

/* A bit for each byte of a cache line that equals `value`. */
INLINE uint64_t bytes_equal(const Bytes line[LINE_VECTORS], uint8_t value)
{
#if defined(__AVX512BW__)
    return _mm512_cmpeq_epi8_mask((Native)line[0], _mm512_set1_epi8((char)value));
#elif defined(X86)
    uint64_t bits = 0;
    UNROLLED
    for (int i = 0; i < LINE_VECTORS; i++)
        bits |= (uint64_t)(uint32_t)X86(movemask_epi8)((Native)(line[i] == value))
                << i * VECTOR_BYTES;
    return bits;
#else
    const Bytes weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    Bytes bits[LINE_VECTORS];
    UNROLLED
    for (int i = 0; i < LINE_VECTORS; i++)
        bits[i] = (Bytes)(line[i] == value) & weights;
#if defined(__aarch64__)
    const Bytes fours = vpaddq_u8(vpaddq_u8(bits[0], bits[1]), vpaddq_u8(bits[2], bits[3]));
    return ((Pairs)vpaddq_u8(fours, fours))[0];
#elif defined(__ARM_NEON)
    uint8x8_t twos[LINE_VECTORS];
    UNROLLED
    for (int i = 0; i < LINE_VECTORS; i++)
        twos[i] = vpadd_u8(vget_low_u8(bits[i]), vget_high_u8(bits[i]));
    return (uint64_t)vpadd_u8(vpadd_u8(twos[0], twos[1]), vpadd_u8(twos[2], twos[3]));
#else
    uint64_t all = 0;
    for (int i = 0; i < 8; i++)
        all |= ((Pairs)bits[i / 2])[i % 2] * UINT64_C(0x0101010101010101) >> 56 << 8 * i;
    return all;
#endif
#endif
}

/* Products of two bytes, divided by 255 and rounded. */
INLINE Words divide_by_255(Words products)
{
    products += 128;
#ifdef X86
    return (Words)X86(mulhi_epu16)((Native)products, X86(set1_epi16)(257));
#else
    return (products + (products >> 8)) >> 8;
#endif
}

INLINE Pixels multiply_channels(Pixels pixels, Words blue_red, Words green_alpha)
{
    return (Pixels)(divide_by_255(((Words)pixels & 0xff) * blue_red) |
                    divide_by_255(((Words)pixels >> 8) * green_alpha) << 8);
}

/* Channel by channel, with 255 for 1. */
INLINE Pixels multiply(Pixels a, Pixels b)
{
#ifdef __ARM_NEON
    const uint16x8_t low = vmull_u8(vget_low_u8((Bytes)a), vget_low_u8((Bytes)b));
    const uint16x8_t high = vmull_u8(vget_high_u8((Bytes)a), vget_high_u8((Bytes)b));
    return (Pixels)vcombine_u8(vraddhn_u16(low, vrshrq_n_u16(low, 8)),
                               vraddhn_u16(high, vrshrq_n_u16(high, 8)));
#else
    return multiply_channels(a, (Words)b & 0xff, (Words)b >> 8);
#endif
}

/* What shows of `under` through `over`. */
INLINE Pixels show_through(Pixels under, Pixels over)
{
#if defined(__aarch64__)
    const Bytes clear = ~(Bytes)over;
    return multiply(under,
                    (Pixels)__builtin_shufflevector(clear, clear, EACH_LANE(LANE_ALPHA_BYTES)));
#elif defined(__ARM_NEON)
    return multiply(under, (~over >> 24) * 0x01010101);
#else
    const Words high = (Words)~over >> 8;
    const Words clear = __builtin_shufflevector(high, high, EACH_LANE(LANE_HIGH_WORDS));
    return multiply_channels(under, clear, clear);
#endif
}

/* The second byte of each lane, as `mix` takes its shares. */
INLINE Pixels shares_from_second_bytes(Pixels lanes)
{
#if defined(__aarch64__)
    return (Pixels)__builtin_shufflevector((Bytes)lanes, (Bytes)lanes,
                                           EACH_LANE(LANE_SECOND_BYTES));
#elif defined(__ARM_NEON)
    return (lanes >> 8 & 0xff) * 0x01010101;
#else
    const Words high = (Words)lanes >> 8;
    return (Pixels)__builtin_shufflevector(high, high, EACH_LANE(LANE_LOW_WORDS));
#endif
}

/* (from × (256 - share) + to × share + rounding) / 256, channel by channel. */
INLINE Pixels mix(Pixels from, Pixels to, Pixels shares, uint16_t rounding)
{
#ifdef __ARM_NEON
    uint16x8_t low = vshll_n_u8(vget_low_u8((Bytes)from), 8);
    uint16x8_t high = vshll_n_u8(vget_high_u8((Bytes)from), 8);
    low = vmlsl_u8(low, vget_low_u8((Bytes)from), vget_low_u8((Bytes)shares));
    high = vmlsl_u8(high, vget_high_u8((Bytes)from), vget_high_u8((Bytes)shares));
    low = vmlal_u8(low, vget_low_u8((Bytes)to), vget_low_u8((Bytes)shares));
    high = vmlal_u8(high, vget_high_u8((Bytes)to), vget_high_u8((Bytes)shares));
    const uint16x8_t more = vdupq_n_u16(rounding);
    return (Pixels)vcombine_u8(vaddhn_u16(low, more), vaddhn_u16(high, more));
#else
    const Words a = (Words)from;
    const Words b = (Words)to;
    const Words even = (a << 8) + ((b & 0xff) - (a & 0xff)) * (Words)shares + rounding;
    const Words odd = (a & 0xff00) + ((b >> 8) - (a >> 8)) * (Words)shares + rounding;
    return (Pixels)(even >> 8 | (odd & 0xff00));
#endif
}

/* Each lane holds x in its low half and y in its high one. Returns x + y × stride, once clamped. */
INLINE Pixels index_within(Shorts places, Shorts last, int stride)
{
#if defined(X86)
    const Native within = X86(min_epi16)(X86(max_epi16)((Native)places, (Native){0}), (Native)last);
    return (Pixels)X86(madd_epi16)(within, X86(set1_epi32)(stride << 16 | 1));
#else
#if defined(__ARM_NEON)
    const Pixels within = (Pixels)vminq_s16(vmaxq_s16(places, (Shorts){0}), last);
#else
    const Pixels within = (Pixels)((places ^ ((places ^ last) & (places > last))) & (places > 0));
#endif
    return (within & 0xffff) + (within >> 16) * (uint32_t)stride;
#endif
}

/* Below AVX-512, loading lane by lane is faster than the instructions that gather. */
INLINE Pixels gather(const uint32_t *pixels, const uint32_t index[LANES])
{
#if defined(__AVX512BW__)
    return (Pixels)_mm512_i32gather_epi32((Native)load(index), pixels, 4);
#else
#define LANE_PIXEL(i) pixels[index[i]]
    return (Pixels){EACH_LANE(LANE_PIXEL)};
#endif
}

INLINE uint64_t load_pair(const uint32_t *pixels)
{
    uint64_t pair;
    memcpy(&pair, pixels, sizeof pair);
    return pair;
}

/* The pixels at `index` and those to their right. */
INLINE void gather_pairs(const uint32_t *pixels, const uint32_t index[LANES], Pixels *left,
                         Pixels *right)
{
    Pixels halves[2];
    UNROLLED
    for (int half = 0; half < 2; half++, index += LANES / 2) {
#if defined(__AVX512BW__)
        halves[half] =
            (Pixels)_mm512_i32gather_epi64(_mm256_loadu_si256((const void *)index), pixels, 4);
#elif defined(__AVX2__)
        halves[half] = (Pixels)(Pairs){load_pair(pixels + index[0]), load_pair(pixels + index[1]),
                                       load_pair(pixels + index[2]), load_pair(pixels + index[3])};
#else
        halves[half] = (Pixels)(Pairs){load_pair(pixels + index[0]), load_pair(pixels + index[1])};
#endif
    }
    *left = __builtin_shufflevector(halves[0], halves[1], EACH_LANE(LANE_EVEN));
    *right = __builtin_shufflevector(halves[0], halves[1], EACH_LANE(LANE_ODD));
}
