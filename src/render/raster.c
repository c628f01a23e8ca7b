#include "render/raster.h"

#include <string.h>

#define WIDE_RASTER 256

/* Wide rows take an odd number of cache lines, so that a tile's rows do not share cache sets. */
static int stride_for(int width)
{
    const int least = width + SPAN_WIDTH - 1;
    return width < WIDE_RASTER ? least : (divide_up(least, TILE_WIDTH) | 1) * TILE_WIDTH;
}

static size_t lead_pixels(int stride)
{
    return (size_t)(divide_up(RASTER_BORDER * stride, TILE_WIDTH) + 1) * TILE_WIDTH;
}

static size_t all_pixels(Size size)
{
    const int stride = stride_for(size.width);
    return (size_t)size.height * stride + 2 * lead_pixels(stride);
}

static size_t lead_mask_words(Size size)
{
    return 2 * (size_t)size.height + TILE_HEIGHT;
}

size_t raster_bytes(Size size, bool opaque)
{
    const size_t strip_words = 2 * (size_t)size.height * divide_up(size.width, TILE_WIDTH);
    const size_t mask_words = opaque ? 0 : strip_words + 2 * lead_mask_words(size);
    const size_t bytes = all_pixels(size) * sizeof(uint32_t) + mask_words * sizeof(uint16_t);
    return (bytes / CACHE_LINE_BYTES + 1) * CACHE_LINE_BYTES;
}

Raster raster_lay_out(void *memory, Size size, bool opaque)
{
    uint32_t *const start = memory;
    uint32_t *const end = start + all_pixels(size);
    const int stride = stride_for(size.width);
    return (Raster){.pixels = start + lead_pixels(stride),
                    .masks = opaque ? NULL : (uint16_t *)end + lead_mask_words(size),
                    .width = size.width,
                    .height = size.height,
                    .stride = stride};
}

void raster_clear_border(const Raster *raster)
{
    const size_t lead = lead_pixels(raster->stride), pixel = sizeof *raster->pixels;
    memset(raster->pixels - lead, 0, lead * pixel);
    for (int y = 0; y < raster->height; y++)
        memset(raster_row(raster, y) + raster->width, 0, (raster->stride - raster->width) * pixel);
    memset(raster_row(raster, raster->height), 0, lead * pixel);
}

Raster raster_in(void *memory, Size size, bool opaque)
{
    const Raster raster = raster_lay_out(memory, size, opaque);
    raster_clear_border(&raster);
    return raster;
}

static bool is_opaque(const Raster *raster, Rect part)
{
    if (part.x < 0 || part.y < 0 || part.x + part.width > raster->width ||
        part.y + part.height > raster->height)
        return false;
    uint32_t common = UINT32_MAX;
    for (int y = part.y; y < part.y + part.height; y++)
        for (int x = part.x; x < part.x + part.width; x++)
            common &= raster_row(raster, y)[x];
    return common >> 24 == 0xff;
}

/* Grows from the middle, a side at a time, until each side meets a pixel that is not opaque. */
static Rect find_core(const Raster *raster)
{
    Rect core = {raster->width / 2, raster->height / 2, 1, 1};
    if (!is_opaque(raster, core))
        return (Rect){0};
    for (unsigned growing = 0xf, side = 0; growing; side = (side + 1) % 4) {
        const Rect edges[] = {{core.x - 1, core.y, 1, core.height},
                              {core.x, core.y - 1, core.width, 1},
                              {core.x + core.width, core.y, 1, core.height},
                              {core.x, core.y + core.height, core.width, 1}};
        if (growing >> side & 1 && is_opaque(raster, edges[side]))
            core = rect_union(core, edges[side]);
        else
            growing &= ~(1U << side);
    }
    return core;
}

Silhouette raster_find_silhouette(const Raster *raster)
{
    const Point middle = {(float)(raster->width - 1) / 2, (float)(raster->height - 1) / 2};
    if (!raster->masks)
        return (Silhouette){{0, 0, raster->width, raster->height}, 0, hypotf(middle.x, middle.y)};
    float inner = (middle.y + 1) * (middle.y + 1), outer = 0; /* squared */
    for (int y = 0; y < raster->height; y++) {
        const uint32_t *const row = raster_row(raster, y), *const last = row + raster->width - 1;
        const float across = ((float)y - middle.y) * ((float)y - middle.y);
        /* Both count columns from the edges. */
        int clear = 0, solid = (raster->width - 1) / 2;
        while (clear < solid && !(row[clear] | last[-clear]))
            clear++;
        while (solid >= 0 && (row[solid] & last[-solid]) >> 24 == 0xff)
            solid--;
        outer = MAX(outer, across + (middle.x - (float)clear) * (middle.x - (float)clear));
        inner = MIN(inner, across + (middle.x - (float)solid) * (middle.x - (float)solid));
    }
    return (Silhouette){find_core(raster), sqrtf(inner), sqrtf(outer)};
}

/* Leaves a zero byte after each. */
static uint64_t spread_channels(uint64_t pixel)
{
    pixel = (pixel | pixel << 16) & UINT64_C(0x0000ffff0000ffff);
    return (pixel | pixel << 8) & UINT64_C(0x00ff00ff00ff00ff);
}

uint64_t *raster_pairs(const Raster *raster)
{
    const int columns = raster->width + 2 * RASTER_BORDER - 1;
    const int rows = raster->height + 2 * RASTER_BORDER;
    uint64_t *const pairs = g_new(uint64_t, (size_t)columns * rows);
    for (int y = 0; y < rows; y++) {
        const uint32_t *const row = raster_row(raster, y - RASTER_BORDER) - RASTER_BORDER;
        for (int x = 0; x < columns; x++)
            pairs[x * rows + y] = spread_channels(row[x]) | spread_channels(row[x + 1]) << 8;
    }
    return pairs;
}
