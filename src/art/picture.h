#pragma once

#include <stdio.h>

#include "base/geometry.h"

/* Premultiplied 0xAARRGGBB, upright, rows packed. The pixels come from g_malloc. */
typedef struct {
    int width, height;
    uint32_t *pixels;
} Picture;

/* How a picture takes up a space of another shape. */
typedef enum {
    FIT_STRETCH,
    FIT_CONTAIN, /* whole, with clear margins */
    FIT_COVER,   /* cropped to its middle */
} Fit;

/* All clear. */
Picture *picture_new(int width, int height);
Picture *picture_copy(const Picture *picture);
void picture_free(Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_free)

static inline uint32_t *picture_at(const Picture *picture, int x, int y)
{
    return picture->pixels + (size_t)y * picture->width + x;
}

static inline Rect picture_bounds(const Picture *picture)
{
    return (Rect){0, 0, picture->width, picture->height};
}

/* Multiplies all four channels by `factor` / 255. */
static inline uint32_t pixel_multiply(uint32_t pixel, uint32_t factor)
{
    const uint32_t even = (pixel & 0xff00ff) * factor + 0x800080;
    const uint32_t odd = (pixel >> 8 & 0xff00ff) * factor + 0x800080;
    return ((even + (even >> 8 & 0xff00ff)) >> 8 & 0xff00ff) |
           ((odd + (odd >> 8 & 0xff00ff)) & 0xff00ff00);
}

static inline uint32_t pixel_premultiply(uint32_t color)
{
    return pixel_multiply(color | 0xff000000, color >> 24);
}

void pixels_premultiply(uint32_t *pixels, size_t count);
/* For pixels that a file says are premultiplied: blending relies on it. */
void pixels_limit_to_alpha(uint32_t *pixels, size_t count);
/* From the bytes R, G, B and, with four channels, A, which may be converted in place. */
void pixels_from_bytes(uint32_t *pixels, const uint8_t *bytes, int channels, size_t count);

/* Both keep within the picture. */
void picture_fill(Picture *picture, Rect area, uint32_t pixel);
void picture_blend(Picture *picture, const Picture *over, int left, int top);

bool picture_write_png(const Picture *picture, FILE *stream);
bool picture_save_png(const Picture *picture, const char *path, GError **error);
