/* What the renderer and the displays hand each other. All in panel pixels. */
#pragma once

#include "base/geometry.h"

typedef enum {
    PIXEL_FORMAT_XRGB8888,
    PIXEL_FORMAT_RGB565,
} PixelFormat;

/* Memory to draw a frame into. It may be very slow to read, and rows need not be aligned. */
typedef struct {
    void *pixels;
    Size size;
    int stride_bytes;
    PixelFormat format;
    /* It holds the frame drawn this many draws ago (2 when double-buffered); 0 if unknown. */
    int age;
} Surface;

#define DAMAGE_MAX_RECTS 16

/* Covers every pixel in which a frame differs from the one before. */
typedef struct {
    int count;
    Rect rects[DAMAGE_MAX_RECTS];
} Damage;
