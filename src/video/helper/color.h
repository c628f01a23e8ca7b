/* From a video's luma and chroma to the screen's pixels. */
#pragma once

#include <libavutil/pixfmt.h>
#include <stdbool.h>

#include "base/geometry.h"

typedef struct {
    uint8_t *data;
    int stride_bytes;
    Size size;
} Plane;

/* Luma, and two planes of chroma at half its width and height. A row may be read one too far. */
typedef struct {
    Plane planes[3];
    bool is_deep; /* samples have ten bits, in two bytes */
    bool is_full_range;
    enum AVColorSpace matrix;
    enum AVColorTransferCharacteristic transfer;
} Yuv;

static inline bool color_is_hdr(enum AVColorTransferCharacteristic transfer)
{
    return transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_ARIB_STD_B67;
}

/* From ten bits to eight. */
void color_narrow(const Plane *from, const Plane *to);
/* A deep one must be HDR, and is tone-mapped. The pixel after a row of odd width is cleared. */
void color_convert(const Yuv *yuv, uint32_t *pixels, int stride);
