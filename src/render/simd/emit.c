/* Writes finished tiles to the surface, row by row, and names this instruction set's kernels. */
#include "render/simd/simd.h"

INLINE Pixels to_rgb565(Pixels pixels)
{
    return (pixels >> 8 & 0xf800) | (pixels >> 5 & 0x07e0) | (pixels >> 3 & 0x001f);
}

/* One row of one tile. */
INLINE void put_row(char *to, const uint32_t *from, PixelFormat format, bool streamed)
{
    UNROLLED
    for (int x = 0; x < TILE_WIDTH; x += LANES) {
        const Pixels pixels = load(from + x);
        if (format == PIXEL_FORMAT_RGB565) {
            const HalfWords packed = __builtin_convertvector(to_rgb565(pixels), HalfWords);
            memcpy(to + 2 * x, &packed, sizeof packed);
        } else if (streamed) {
            stream(to + 4 * x, pixels);
        } else {
            store(to + 4 * x, pixels);
        }
    }
}

INLINE void put_tiles(char *corner, ptrdiff_t stride, const Tile *tiles, const Spans *rows,
                      int count, PixelFormat format, bool streamed)
{
    Spans any = 0;
    Spans all = SPANS_ALL;
    for (int i = 0; i < count; i++) {
        any |= rows[i];
        all &= rows[i];
    }
    for (any &= SPANS_LEFT; any; any &= any - 1) {
        const int y = __builtin_ctzll(any) / 2;
        char *to = corner + y * stride;
        if (all & any & -any) {
            for (int i = 0; i < count; i++, to += TILE_WIDTH * pixel_format_bytes(format))
                put_row(to, tiles[i].pixels[y], format, streamed);
            continue;
        }
        for (int i = 0; i < count; i++, to += TILE_WIDTH * pixel_format_bytes(format))
            if (rows[i] & any & -any)
                put_row(to, tiles[i].pixels[y], format, streamed);
    }
}

/* The tile that the surface's right edge cuts through. */
static void put_narrow_tile(char *corner, const Surface *surface, const Tile *tile, Spans rows,
                            int width)
{
    for (rows &= SPANS_LEFT; rows; rows &= rows - 1) {
        const int y = __builtin_ctzll(rows) / 2;
        char row[CACHE_LINE_BYTES];
        put_row(row, tile->pixels[y], surface->format, false);
        memcpy(corner + (ptrdiff_t)y * surface->stride_bytes, row,
               width * pixel_format_bytes(surface->format));
    }
}

static int emit(const Surface *surface, int x, int y, const Tile *tiles, const Spans *rows,
                int count)
{
    const ptrdiff_t stride = surface->stride_bytes;
    const int bytes = pixel_format_bytes(surface->format);
    char *corner = (char *)surface->pixels + y * stride + x * bytes;
    const int whole = MIN(count, (surface->size.width - x) / TILE_WIDTH);
    if (surface->format == PIXEL_FORMAT_RGB565)
        put_tiles(corner, stride, tiles, rows, whole, PIXEL_FORMAT_RGB565, false);
    else if (((uintptr_t)corner | (uintptr_t)stride) % CACHE_LINE_BYTES == 0)
        put_tiles(corner, stride, tiles, rows, whole, PIXEL_FORMAT_XRGB8888, true);
    else
        put_tiles(corner, stride, tiles, rows, whole, PIXEL_FORMAT_XRGB8888, false);
    if (whole < count)
        put_narrow_tile(corner + whole * TILE_WIDTH * bytes, surface, &tiles[whole], rows[whole],
                        surface->size.width % TILE_WIDTH);
    int pixels = 0;
    for (int i = 0; i < count; i++)
        pixels += __builtin_popcountll(rows[i] & SPANS_LEFT) *
                  (i < whole ? TILE_WIDTH : surface->size.width % TILE_WIDTH);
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
    .paint = SIMD(kernel_paint),
    .mix = SIMD(kernel_mix),
    .emit = emit,
    .flush = flush,
};
