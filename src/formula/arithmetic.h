/*
 * Sums of numbers. Whole ones stay exact, and stop at the ends of int64_t. Decimals come out as on
 * paper: 0.1 + 0.2 is 0.3. A divisor must not be 0, and a remainder has the divisor's sign.
 */
#pragma once

#include <glib.h>

#include "formula/value.h"

/* A call would pass each Value through memory, which costs more than the sum. */
#define ARITHMETIC static inline __attribute__((always_inline))

#define EXACT_DOUBLES 0x1p53
#define MILLIONTHS 1e6
/* As a share of the operands: what a few roundings to binary can add up to. */
#define ROUNDING_NOISE 0x1p-50

/* A result that misses a short decimal by no more than rounding explains is that decimal. */
ARITHMETIC Value value_tidy(double result, double magnitude)
{
    if (!(fabs(result) < EXACT_DOUBLES / MILLIONTHS))
        return value_number(result);
    const double nearest = (double)llrint(result * MILLIONTHS) / MILLIONTHS;
    return value_number(fabs(nearest - result) <= magnitude * ROUNDING_NOISE ? nearest : result);
}

ARITHMETIC bool values_are_whole(Value a, Value b)
{
    return a.kind != VALUE_DECIMAL && b.kind != VALUE_DECIMAL;
}

ARITHMETIC Value value_add(Value a, Value b)
{
    if (!values_are_whole(a, b))
        return value_tidy(value_double(a) + value_double(b),
                          MAX(fabs(value_double(a)), fabs(value_double(b))));
    int64_t sum;
    if (__builtin_add_overflow(a.whole, b.whole, &sum))
        sum = b.whole > 0 ? INT64_MAX : INT64_MIN;
    return value_whole(sum);
}

ARITHMETIC Value value_multiply(Value a, Value b)
{
    if (!values_are_whole(a, b)) {
        const double product = value_double(a) * value_double(b);
        return value_tidy(product, fabs(product));
    }
    int64_t product;
    if (__builtin_mul_overflow(a.whole, b.whole, &product))
        product = (a.whole < 0) == (b.whole < 0) ? INT64_MAX : INT64_MIN;
    return value_whole(product);
}

ARITHMETIC Value value_negate(Value value)
{
    return value.kind == VALUE_DECIMAL ? value_number(-value.decimal)
                                       : value_multiply(value, value_whole(-1));
}

ARITHMETIC Value value_divide(Value a, Value b)
{
    if (values_are_whole(a, b) && b.whole == -1)
        return value_negate(a);
    if (values_are_whole(a, b) && a.whole % b.whole == 0)
        return value_whole(a.whole / b.whole);
    const double quotient = value_double(a) / value_double(b);
    return value_tidy(quotient, fabs(quotient));
}

ARITHMETIC Value value_floor(Value value)
{
    return value.kind == VALUE_DECIMAL ? value_number(floor(value.decimal))
                                       : value_whole(value.whole);
}

ARITHMETIC Value value_remainder(Value a, Value b)
{
    if (!values_are_whole(a, b))
        return value_add(a, value_negate(value_multiply(value_floor(value_divide(a, b)), b)));
    const int64_t rest = b.whole == -1 ? 0 : a.whole % b.whole;
    return value_whole(rest && (rest < 0) != (b.whole < 0) ? rest + b.whole : rest);
}
