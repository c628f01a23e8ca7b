/* SplitMix64: small enough for every object to carry its own stream. Not for secrets. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

typedef struct {
    float low, high;
} Range;

static inline uint64_t random_next(Random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* From 0 up to, but not including, 1. */
static inline float random_fraction(Random *random)
{
    return (float)(uint32_t)(random_next(random) >> 40) * 0x1p-24F;
}

static inline uint32_t random_below(Random *random, uint32_t bound)
{
    return (uint32_t)(((random_next(random) >> 32) * bound) >> 32);
}

static inline float random_in(Random *random, Range range)
{
    return range.low + (range.high - range.low) * random_fraction(random);
}
