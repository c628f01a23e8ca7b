/* Pixels laid out for the kernels, with a record of which are clear and which are opaque. */
#pragma once

#include "base/surface.h"

/* The panel is drawn in tiles. A row of a tile is one cache line, and its mask one uint16_t. */
#define TILE_WIDTH 16
#define TILE_HEIGHT 32
/* Half a row of a tile is a span: the least that is ever painted. */
#define SPAN_WIDTH (TILE_WIDTH / 2)
#define CACHE_LINE_BYTES 64
/* Wide enough that a filter clamped to its outer edge reads nothing else. */
#define RASTER_BORDER 2

/*
 * Premultiplied, in the panel's orientation. Kernels may read a tile's width past the end of any
 * row, and the masks of any tile that overlaps the raster; they ignore what they find there.
 */
typedef struct {
    uint32_t *pixels; /* within a clear border, and no span reaches from one row to another */
    /*
     * For each strip of TILE_WIDTH columns: a word for each row with a bit for each pixel that is
     * not clear, then as many for the opaque ones. NULL if every pixel is opaque.
     */
    uint16_t *masks;
    int width, height;
    int stride; /* in pixels */
} Raster;

/* Simple shapes that say where a raster is opaque or clear, at any angle and scale. */
typedef struct {
    Rect core; /* a large part that is wholly opaque; may be empty */
    /* From its middle to that of the nearest pixel not opaque, and of the farthest not clear. */
    float inner_radius, outer_radius;
} Silhouette;

/* A multiple of CACHE_LINE_BYTES. */
size_t raster_bytes(Size size, bool opaque);
/* `memory` is aligned to a cache line. Clears the border; pixels and masks are left to fill. */
Raster raster_in(void *memory, Size size, bool opaque);
/* The same in two steps, of which the first touches no memory. */
Raster raster_lay_out(void *memory, Size size, bool opaque);
void raster_clear_border(const Raster *raster);
/* Once the pixels are filled. */
Silhouette raster_find_silhouette(const Raster *raster);
/*
 * A copy to filter from, for g_free: each pixel with the one to its right, channel by channel. It
 * has the border too, and runs down the columns, so that the four pixels of a square lie together.
 */
uint64_t *raster_pairs(const Raster *raster);

static inline uint32_t *raster_row(const Raster *raster, int y)
{
    return raster->pixels + (ptrdiff_t)y * raster->stride;
}

static inline uint16_t *raster_strip(const Raster *raster, int strip)
{
    return raster->masks + (ptrdiff_t)strip * 2 * raster->height;
}

static inline int pixel_format_bytes(PixelFormat format)
{
    return format == PIXEL_FORMAT_RGB565 ? 2 : 4;
}

static inline int divide_up(int count, int unit)
{
    return (count + unit - 1) / unit;
}
