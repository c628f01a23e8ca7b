#include "art/mask.h"

/* Faint shadows and glows are not part of the thing. */
#define TOUCHABLE_ALPHA 32

Mask *mask_new(const Picture *picture)
{
    const int words_per_row = (picture->width + 63) / 64;
    Mask *mask = g_malloc(sizeof(Mask) + sizeof(uint64_t) * words_per_row * picture->height);
    mask->width = picture->width;
    mask->height = picture->height;
    mask->words_per_row = words_per_row;

    uint64_t *word = mask->bits;
    for (int y = 0; y < picture->height; y++) {
        const uint32_t *row = picture->pixels + (size_t)y * picture->width;
        for (int x = 0; x < picture->width; x += 64) {
            uint64_t bits = 0;
            for (int i = MIN(64, picture->width - x) - 1; i >= 0; i--)
                bits = bits << 1 | (row[x + i] >> 24 >= TOUCHABLE_ALPHA);
            *word++ = bits;
        }
    }
    return mask;
}
