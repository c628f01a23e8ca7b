/* Which pixels of a picture can be touched, one bit each. */
#pragma once

#include "art/picture.h"

typedef struct {
    int width, height, words_per_row;
    /* About its middle: all within the one is set, and nothing beyond the other. */
    float inner_radius, outer_radius;
    uint64_t bits[];
} Mask;

/* Free with g_free. */
Mask *mask_new(const Picture *picture);

static inline bool mask_test(const Mask *mask, int x, int y)
{
    return x >= 0 && y >= 0 && x < mask->width && y < mask->height &&
           (mask->bits[y * mask->words_per_row + x / 64] >> (x % 64) & 1);
}

/* From a row's first set pixel to just past its last. `first` is the larger if it has none. */
typedef struct {
    int first, end;
} MaskSpan;

static inline MaskSpan mask_row_span(const Mask *mask, int y)
{
    const uint64_t *const words = &mask->bits[(size_t)y * mask->words_per_row];
    int first = 0, last = mask->words_per_row - 1;
    while (first < last && !words[first])
        first++;
    while (first < last && !words[last])
        last--;
    if (!words[first])
        return (MaskSpan){mask->width, 0};
    return (MaskSpan){first * 64 + __builtin_ctzll(words[first]),
                      last * 64 + 64 - __builtin_clzll(words[last])};
}
