#include "art/mask.h"

/* Faint shadows and glows are not part of the thing. */
#define TOUCHABLE_ALPHA 32

/* How far it is from the middle of a row to the nearest pixel that is not set. */
static float solid_reach(const Mask *mask, int y)
{
    int right = mask->width / 2, left = (mask->width - 1) / 2;
    while (mask_test(mask, right, y) && mask_test(mask, left, y)) {
        right++;
        left--;
    }
    return MAX(0, (float)right - (float)mask->width / 2);
}

static void measure_radii(Mask *mask)
{
    const Point middle = {(float)mask->width / 2, (float)mask->height / 2};
    float inner = middle.y * middle.y, outer = 0; /* squared */
    for (int y = 0; y < mask->height; y++) {
        const MaskSpan span = mask_row_span(mask, y);
        const float across = fabsf((float)y + 0.5F - middle.y);
        const Point near = {solid_reach(mask, y), MAX(0, across - 0.5F)};
        const Point far = {MAX(middle.x - (float)span.first, (float)span.end - middle.x),
                           across + 0.5F};
        inner = MIN(inner, near.x * near.x + near.y * near.y);
        if (span.first < span.end)
            outer = MAX(outer, far.x * far.x + far.y * far.y);
    }
    mask->inner_radius = sqrtf(inner);
    mask->outer_radius = sqrtf(outer);
}

Mask *mask_new(const Picture *picture)
{
    const int words_per_row = (picture->width + 63) / 64;
    Mask *mask = g_malloc0(sizeof(Mask) + sizeof(uint64_t) * words_per_row * picture->height);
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
    measure_radii(mask);
    return mask;
}
