/* Chooses the few colours that best stand for a picture's many. */
#pragma once

#include "art/picture.h"

/* A GIF has one more index, for "unchanged". */
#define PALETTE_MAX_COLORS 255

typedef struct Palette Palette;

Palette *palette_new(const Picture *picture);
void palette_free(Palette *palette);

/* The index of the nearest colour. */
int palette_find(Palette *palette, uint32_t pixel);
uint32_t palette_color(const Palette *palette, int index);

/* The squared distance between two opaque pixels, weighted as the eye sees it. */
static inline int pixel_difference(uint32_t a, uint32_t b)
{
    const int red = (int)(a >> 16 & 0xff) - (int)(b >> 16 & 0xff);
    const int green = (int)(a >> 8 & 0xff) - (int)(b >> 8 & 0xff);
    const int blue = (int)(a & 0xff) - (int)(b & 0xff);
    return 3 * red * red + 4 * green * green + 2 * blue * blue;
}
