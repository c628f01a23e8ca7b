/* Writes finished tiles to the surface, row by row, and names this instruction set's kernels. */
#include "render/simd/simd.h"

INLINE Pixels to_rgb565(Pixels pixels)
{
    return (pixels >> 8 & 0xf800) | (pixels >> 5 & 0x07e0) | (pixels >> 3 & 0x001f);
}

INLINE void put_vector(char *to, Pixels vector, bool streamed)
{
    if (streamed)
        stream(to, vector);
    else
        store(to, vector);
}

/* One row of one tile. */
INLINE void put_row(char *to, const uint32_t *from, PixelFormat format, bool streamed)
{
    Pixels line[LINE_VECTORS];
    UNROLLED
    for (int i = 0; i < LINE_VECTORS; i++)
        line[i] = load(from + i * LANES);
    UNROLLED
    for (int i = 0; i < LINE_VECTORS; i++) {
        if (format == PIXEL_FORMAT_XRGB8888)
            put_vector(to + i * VECTOR_BYTES, line[i], streamed);
        else if (i % 2 == 0)
            store(to + i / 2 * VECTOR_BYTES, (Pixels)narrow_to_words(to_rgb565(line[i]), to_rgb565(line[i + 1])));
    }
}

/* Lists the rows first, so that the loop that waits on memory has no branch to guess wrong. */
INLINE int put_tiles(char *corner, ptrdiff_t stride, const Tile *tiles, const Spans *rows,
                      int count, PixelFormat format, bool streamed)
{
    const int row_bytes = TILE_WIDTH * pixel_format_bytes(format);
    Spans any = 0;
    Spans all = SPANS_ALL;
    int put = 0;
    for (int i = 0; i < count; i++) {
        any |= rows[i];
        all &= rows[i];
        put += __builtin_popcountll(rows[i] & SPANS_LEFT);
    }
    for (any &= SPANS_LEFT; any; any &= any - 1) {
        const unsigned y = lowest_bit(any) / 2;
        const Spans row = any & -any;
        char *to = corner + y * stride;
        for (int i = 0; i < count; i++, to += row_bytes) {
            const uint32_t *own = tiles[i].pixels[y], *lent = source_row(tiles[i].lender, y);
            asm("" : "+r"(own), "+r"(lent));
            if (rows[i] & row)
                put_row(to, tiles[i].borrowed & row ? lent : own, format, streamed);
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
        pixels += put_narrow_tile(corner + whole * TILE_WIDTH * bytes, surface, &tiles[whole], rows[whole],
                        surface->size.width % TILE_WIDTH);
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
    .sift = SIMD(kernel_sift),
    .fetch = SIMD(kernel_fetch),
    .paint = SIMD(kernel_paint),
    .mix = SIMD(kernel_mix),
    .emit = emit,
    .flush = flush,
};
