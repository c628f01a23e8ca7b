/* Which pixels of a picture can be touched, one bit each. */
#pragma once

#include "art/picture.h"

typedef struct {
    int width, height, words_per_row;
    uint64_t bits[];
} Mask;

/* Free with g_free. */
Mask *mask_new(const Picture *picture);

static inline bool mask_test(const Mask *mask, int x, int y)
{
    return x >= 0 && y >= 0 && x < mask->width && y < mask->height &&
           (mask->bits[y * mask->words_per_row + x / 64] >> (x % 64) & 1);
}
