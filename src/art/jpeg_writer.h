#pragma once

#include "base/geometry.h"

typedef enum {
    JPEG_FROM_RGB = 3,     /* bytes */
    JPEG_FROM_PICTURE = 4, /* a Picture's pixels, whose alpha is dropped */
} JpegInput;

/* The rows are packed. */
GBytes *jpeg_encode(const void *pixels, JpegInput input, Size size);
