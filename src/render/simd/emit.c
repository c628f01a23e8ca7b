/* Writes finished tiles to the surface, row by row, and names this instruction set's kernels. */
#include "render/simd/colors.h"
#include "render/simd/simd.h"

/* One row of one tile. */
INLINE void put_row(char *to, const uint32_t *from, PixelFormat format, bool streamed)
{
    if (format == PIXEL_FORMAT_RGB565)
        pack_rgb565(to, from);
    else if (streamed)
        stream_line(to, from);
    else
        copy_vectors(to, from, LINE_VECTORS);
}

INLINE int put_tiles(char *corner, ptrdiff_t stride, const Tile *tiles, const Spans *rows,
                     int count, PixelFormat format, bool streamed)
{
    const int row_bytes = TILE_WIDTH * pixel_format_bytes(format);
    Spans any = 0;
    int put = 0;
    for (int i = 0; i < count; i++) {
        any |= rows[i];
        put += __builtin_popcountll(rows[i] & SPANS_LEFT);
    }
    for (any &= SPANS_LEFT; any; any &= any - 1) {
        const unsigned y = lowest_bit(any) / 2;
        const Spans row = any & -any;
        char *to = corner + y * stride;
        for (int i = 0; i < count; i++, to += row_bytes) {
            /* Chosen by arithmetic: a branch would often be guessed wrong. */
            const uintptr_t own = (uintptr_t)tiles[i].pixels[y];
            const uintptr_t lent = (uintptr_t)source_row(tiles[i].lender, y);
            const uintptr_t from =
                own ^ ((own ^ lent) & -(uintptr_t)((tiles[i].borrowed & row) != 0));
            if (rows[i] & row)
                put_row(to, (const uint32_t *)from, format, streamed);
        }
    }
    return put * TILE_WIDTH;
}

/* The tile that the surface's right edge cuts through. */
static int put_narrow_tile(char *corner, const Surface *surface, const Tile *tile, Spans rows,
                           int width)
{
    int pixels = 0;
    for (rows &= SPANS_LEFT; rows; rows &= rows - 1, pixels += width) {
        const unsigned y = lowest_bit(rows) / 2;
        char row[CACHE_LINE_BYTES];
        put_row(row, tile_row(tile, y), surface->format, false);
        memcpy(corner + (ptrdiff_t)y * surface->stride_bytes, row,
               width * pixel_format_bytes(surface->format));
    }
    return pixels;
}

static int emit(const Surface *surface, int x, int y, const Tile *tiles, const Spans *rows,
                int count)
{
    const ptrdiff_t stride = surface->stride_bytes;
    const int bytes = pixel_format_bytes(surface->format);
    char *corner = (char *)surface->pixels + y * stride + x * bytes;
    const int whole = MIN(count, (surface->size.width - x) / TILE_WIDTH);
    int pixels;
    if (surface->format == PIXEL_FORMAT_RGB565)
        pixels = put_tiles(corner, stride, tiles, rows, whole, PIXEL_FORMAT_RGB565, false);
    else if (((uintptr_t)corner | (uintptr_t)stride) % CACHE_LINE_BYTES == 0)
        pixels = put_tiles(corner, stride, tiles, rows, whole, PIXEL_FORMAT_XRGB8888, true);
    else
        pixels = put_tiles(corner, stride, tiles, rows, whole, PIXEL_FORMAT_XRGB8888, false);
    if (whole < count)
        pixels += put_narrow_tile(corner + whole * TILE_WIDTH * bytes, surface, &tiles[whole],
                                  rows[whole], surface->size.width % TILE_WIDTH);
    return pixels;
}

static void flush(void)
{
    finish_streams();
}

const Kernels SIMD(kernels) = {
    .name = SIMD_NAME,
    .is_opaque = SIMD(kernel_is_opaque),
    .find_masks = SIMD(kernel_find_masks),
    .warp = SIMD(kernel_warp),
    .cull = SIMD(kernel_cull),
    .fetch = SIMD(kernel_fetch),
    .paint = SIMD(kernel_paint),
    .mix = SIMD(kernel_mix),
    .emit = emit,
    .flush = flush,
};
