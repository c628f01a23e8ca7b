/* What a counter, a cell or a formula holds: a number, a text, or a text that reads as a number. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    VALUE_WHOLE,
    VALUE_DECIMAL, /* finite, and not whole unless it is too large for int64_t */
    VALUE_TEXT,    /* `whole` is 0 */
} ValueKind;

/* All zeros is the number 0. */
typedef struct {
    ValueKind kind;
    /* How much a number that follows the clock grows in a second; see Evaluation. */
    float rate;
    union {
        int64_t whole;
        double decimal;
    };
    /* Borrowed UTF-8. A number has one only if it was written, as the cell 007 was. */
    const char *text;
} Value;

static inline Value value_whole(int64_t whole)
{
    return (Value){.whole = whole};
}

static inline Value value_text(const char *text)
{
    return (Value){VALUE_TEXT, .text = text};
}

/* 0 for a text. */
static inline double value_double(Value value)
{
    return value.kind == VALUE_DECIMAL ? value.decimal : (double)value.whole;
}

/* Whole if it can be. What is not a number becomes 0, and infinity the largest number. */
static inline Value value_number(double number)
{
    if (fabs(number) < 0x1p63 && (double)(int64_t)number == number)
        return value_whole((int64_t)number);
    if (isnan(number))
        return value_whole(0);
    return (Value){VALUE_DECIMAL, .decimal = isinf(number) ? copysign(DBL_MAX, number) : number};
}

/*
 * A cell or a scanned line: it keeps its text, and is a number too if it reads as one. `point` is
 * '.' or ','; a full stop is understood either way. TRUE and FALSE are 1 and 0.
 */
Value value_written(const char *text, char point);

#define VALUE_NUMBER_BYTES 32
/* Its text, or its number written into `room`. */
const char *value_spell(Value value, char room[VALUE_NUMBER_BYTES]);

/* Below, at or above 0. As numbers where both can be and neither is only a text; else by letters.
 */
int value_compare(Value a, Value b);
/* Whether nothing could tell them apart. */
bool value_same(Value a, Value b);
/* Anything but 0 and the empty text. */
static inline bool value_is_true(Value value)
{
    return value.kind == VALUE_TEXT ? value.text && *value.text : value.whole != 0;
}

/* Copies the whole characters that fit, and returns their bytes. The two may overlap. */
size_t text_copy(char *room, size_t room_bytes, const char *text);
/* The same value, with its text, if it has one, copied into `room`. */
Value value_keep(Value value, char *room, size_t room_bytes);

/* Halves go away from 0. */
Value value_round(Value value, int decimals);
/* Rounded, and stopped at the ends of int64_t. */
int64_t value_nearest_whole(Value value);
