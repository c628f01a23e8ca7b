/*
 * A number or a colour that is written as a formula. Its field holds a tag, which no written value
 * can equal, with an index in Show.deferred. So it is inherited and copied like any other, a show
 * with no formulas pays nothing, and world/settle.h puts the true value in its place.
 */
#pragma once

#include "base/clock.h"
#include "base/color.h"
#include "formula/formula.h"

#define LIMIT_DEFERRED 65535

typedef struct {
    const Formula *formula;
    double min, max; /* the result is held within these, */
    double factor;   /* and then multiplied by this */
    bool is_rate;    /* as a time, it is how many there are in a second */
} Deferred;

#define DEFERRED_INDEX_BITS 0xffffU
#define DEFERRED_FLOAT 0x7fc10000U /* a quiet NaN */
#define DEFERRED_COLOR 0x00fe0000U /* clear, and a shade that read_color never gives when clear */
#define DEFERRED_USEC (USEC_NEVER / 2)

typedef union {
    float number;
    uint32_t bits;
} FloatBits;

static inline float deferred_float(int index)
{
    return ((FloatBits){.bits = DEFERRED_FLOAT | (uint32_t)index}).number;
}

/* For a count, or any other whole number or double that cannot be negative. */
static inline int deferred_count(int index)
{
    return -1 - index;
}

/* Each of these gives the index, or -1 for a plain value. */

static inline int deferred_in_float(float number)
{
    const uint32_t bits = ((FloatBits){number}).bits;
    return (bits & ~DEFERRED_INDEX_BITS) == DEFERRED_FLOAT ? (int)(bits & DEFERRED_INDEX_BITS) : -1;
}

static inline int deferred_in_color(Color color)
{
    return (color & ~DEFERRED_INDEX_BITS) == DEFERRED_COLOR ? (int)(color & DEFERRED_INDEX_BITS)
                                                            : -1;
}

static inline int deferred_in_count(int64_t count)
{
    return count < 0 ? (int)(-1 - count) : -1;
}

static inline int deferred_in_usec(int64_t usec)
{
    return usec >= DEFERRED_USEC && usec < USEC_NEVER ? (int)(usec - DEFERRED_USEC) : -1;
}
