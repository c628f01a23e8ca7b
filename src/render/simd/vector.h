/*
 * Vectors as wide as the instruction set being compiled for, and the few operations on them that
 * GCC's vector extensions cannot express well. Only this and colors*.h name instruction sets.
 */
#pragma once

#include <string.h>

#include "render/kernels.h"

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif

#if defined(__AVX512VBMI__)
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
/* Where a vector holds a whole row of a tile, both its spans are painted as one, the left. */
#define PAINTS_ROWS (LANES == TILE_WIDTH)
#define PAINTED_WIDTH (PAINTS_ROWS ? TILE_WIDTH : SPAN_WIDTH)
#define SPAN_VECTORS (PAINTED_WIDTH / LANES)

typedef uint8_t Bytes __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t Words __attribute__((vector_size(VECTOR_BYTES)));
typedef int16_t Shorts __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t Pixels __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t Ints __attribute__((vector_size(VECTOR_BYTES)));
typedef float Floats __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t Pairs __attribute__((vector_size(VECTOR_BYTES)));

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
#define LANE_LOW_WORDS(i) 2 * (i), 2 * (i)
#define LANE_HIGH_WORDS(i) 2 * (i) + 1, 2 * (i) + 1
/* Undoes the order that x86 packs in, which is 128 bits at a time. */
#define LANE_UNPACKED(i) (i) % (LANES / 4) * 4 + (i) / (LANES / 4)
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

/* At most a line. The loads come first, which lets ARM do two at once. */
INLINE void copy_vectors(void *to, const void *from, int count)
{
    Pixels vectors[LINE_VECTORS];
    UNROLLED
    for (int i = 0; i < count; i++)
        vectors[i] = load((const char *)from + i * VECTOR_BYTES);
    UNROLLED
    for (int i = 0; i < count; i++)
        store((char *)to + i * VECTOR_BYTES, vectors[i]);
}

/* Copies a line past the cache, without first reading it. `to` is aligned. */
INLINE void stream_line(void *to, const uint32_t *from)
{
#ifdef X86
    UNROLLED
    for (int i = 0; i < LINE_VECTORS; i++)
        X86_WHOLE(stream)((Native *)to + i, (Native)load(from + i * LANES));
#else
    copy_vectors(to, from, LINE_VECTORS);
#endif
}

INLINE void finish_streams(void)
{
#ifdef X86
    _mm_sfence();
#endif
}

/* Two vectors whose lanes each fit an int16_t, as a word for each lane. */
INLINE Words narrow_to_words(Ints first, Ints second)
{
#if LANES == 16
    const Pairs packed = (Pairs)_mm512_packs_epi32((Native)first, (Native)second);
    return (Words)__builtin_shufflevector(packed, packed, 0, 2, 4, 6, 1, 3, 5, 7);
#elif defined(__AVX2__)
    return (Words)_mm256_permute4x64_epi64(_mm256_packs_epi32((Native)first, (Native)second), 0xd8);
#elif defined(__SSE2__)
    return (Words)_mm_packs_epi32((Native)first, (Native)second);
#else
    return __builtin_shufflevector((Words)first, (Words)second, EACH_LANE(LANE_EVEN_PAIR));
#endif
}

/* Four vectors whose lanes are each from -128 to 127, as a byte for each lane. */
INLINE Bytes narrow_to_bytes(const Ints lanes[4])
{
#if defined(X86)
    const Pixels packed =
        (Pixels)X86(packs_epi16)(X86(packs_epi32)((Native)lanes[0], (Native)lanes[1]),
                                 X86(packs_epi32)((Native)lanes[2], (Native)lanes[3]));
    return (Bytes)__builtin_shufflevector(packed, packed, EACH_LANE(LANE_UNPACKED));
#else
    return __builtin_shufflevector((Bytes)narrow_to_words(lanes[0], lanes[1]),
                                   (Bytes)narrow_to_words(lanes[2], lanes[3]),
                                   EACH_LANE(LANE_EVEN_FOUR));
#endif
}

/* A bit for each byte of a cache line that equals `value`. */
INLINE uint64_t bytes_equal(const Bytes line[LINE_VECTORS], uint8_t value)
{
#if LANES == 16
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

/* In each lane, the high half of `low` and then that of `high`. */
INLINE Pixels join_high_halves(Pixels low, Pixels high)
{
#ifdef __ARM_NEON
    return vsriq_n_u32(high, low, 16);
#else
    return low >> 16 | (high & 0xffff0000);
#endif
}

INLINE Pixels join_low_halves(Pixels low, Pixels high)
{
#ifdef __ARM_NEON
    return vsliq_n_u32(low, high, 16);
#else
    return (low & 0xffff) | high << 16;
#endif
}

/* Each lane holds x in its low half and y in its high one. Clamps them, and gives a byte offset. */
INLINE Pixels offsets_within(Shorts places, Shorts last, int stride)
{
#if defined(X86)
    const Native within = X86(min_epi16)(X86(max_epi16)((Native)places, (Native){0}), (Native)last);
    return (Pixels)X86(madd_epi16)(within, X86(set1_epi32)(stride << 16 | 1)) *
           (uint32_t)sizeof(uint32_t);
#else
#if defined(__ARM_NEON)
    const Pixels within = (Pixels)vminq_s16(vmaxq_s16(places, (Shorts){0}), last);
#else
    const Pixels within = (Pixels)((places ^ ((places ^ last) & (places > last))) & (places > 0));
#endif
    return ((within & 0xffff) + (within >> 16) * (uint32_t)stride) * (uint32_t)sizeof(uint32_t);
#endif
}

INLINE Floats choose_floats(Ints chosen, Floats first, Floats second)
{
    return (Floats)(((Ints)first & chosen) | ((Ints)second & ~chosen));
}

INLINE Floats lesser(Floats a, Floats b)
{
#if defined(X86)
    return X86(min_ps)(a, b);
#elif defined(__ARM_NEON)
    return vminq_f32(a, b);
#else
    return choose_floats(a < b, a, b);
#endif
}

INLINE Floats greater(Floats a, Floats b)
{
#if defined(X86)
    return X86(max_ps)(a, b);
#elif defined(__ARM_NEON)
    return vmaxq_f32(a, b);
#else
    return choose_floats(a > b, a, b);
#endif
}

INLINE Floats square_roots(Floats squares)
{
#if defined(X86)
    return X86(sqrt_ps)(squares);
#elif defined(__aarch64__)
    return vsqrtq_f32(squares);
#else
    for (int i = 0; i < LANES; i++)
        squares[i] = __builtin_sqrtf(squares[i]);
    return squares;
#endif
}

/* `bits` is not 0. GCC would call a library for this on a 32-bit processor. */
INLINE unsigned lowest_bit(uint64_t bits)
{
#if UINTPTR_MAX > UINT32_MAX
    return (unsigned)__builtin_ctzll(bits);
#else
    return (uint32_t)bits ? __builtin_ctz((uint32_t)bits) : 32 + __builtin_ctz(bits >> 32);
#endif
}

INLINE unsigned highest_bit(uint64_t bits)
{
    return 63 - __builtin_clzll(bits);
}
