/* Finds which pixels of a raster are clear and which are opaque. */
#include "render/simd/simd.h"

#define ROWS_AT_ONCE (CACHE_LINE_BYTES / TILE_WIDTH)

bool SIMD(kernel_is_opaque)(const Raster *raster)
{
    for (int y = 0; y < raster->height; y++) {
        const uint32_t *row = raster_row(raster, y);
        Pixels lanes = ~(Pixels){0};
        uint32_t common = UINT32_MAX;
        int x = 0;
        for (; x + LANES <= raster->width; x += LANES)
            lanes &= load(row + x);
        for (; x < raster->width; x++)
            common &= row[x];
        for (int lane = 0; lane < LANES; lane++)
            common &= lanes[lane];
        if (common >> 24 != 0xff)
            return false;
    }
    return true;
}

/* The alpha of each pixel in some rows of a strip. Rows past the last repeat the border. */
INLINE void load_alphas(const Raster *raster, int x, int y, Bytes alphas[LINE_VECTORS])
{
    Ints lanes[ROWS_AT_ONCE * LINE_VECTORS];
    UNROLLED
    for (int i = 0; i < ROWS_AT_ONCE * LINE_VECTORS; i++) {
        const uint32_t *row = raster_row(raster, MIN(y + i / LINE_VECTORS, raster->height));
        lanes[i] = (Ints)load(row + x + i % LINE_VECTORS * LANES) >> 24;
    }
    UNROLLED
    for (int i = 0; i < LINE_VECTORS; i++)
        alphas[i] = narrow_to_bytes(&lanes[4 * i]);
}

void SIMD(kernel_find_masks)(const Raster *raster)
{
    for (int y = 0; y < raster->height; y += ROWS_AT_ONCE) {
        const int rows = MIN(ROWS_AT_ONCE, raster->height - y);
        for (int x = 0; x < raster->width; x += TILE_WIDTH) {
            Bytes alphas[LINE_VECTORS];
            load_alphas(raster, x, y, alphas);
            uint64_t shown = ~bytes_equal(alphas, 0);
            uint64_t opaque = bytes_equal(alphas, 0xff);
            uint16_t *masks = raster_strip(raster, x / TILE_WIDTH) + y;
            for (int row = 0; row < rows; row++, shown >>= TILE_WIDTH, opaque >>= TILE_WIDTH) {
                masks[row] = (uint16_t)shown;
                masks[raster->height + row] = (uint16_t)opaque;
            }
        }
    }
}
