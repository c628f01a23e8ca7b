#include "player/scratch_tiles.h"

#include <string.h>

#define TILE_SIDE 64

/* One picture of one object. */
typedef struct {
    uint64_t id, serial;
    Image *whole;
    Box outline;
    Size tile;
    int columns, rows;
    Image **images; /* NULL where a tile is all gone */
    uint8_t *cells; /* the scratches as the images show them */
    Size cell_grid;
    bool shown;
} Sheet;

struct ScratchTiles {
    GPtrArray *sheets;
};

/* From a picture's pixels to the scratches' cells along one side, by the middles of both. */
typedef struct {
    float first, step;
    int count;
} Axis;

static void sheet_free(void *data)
{
    Sheet *const sheet = data;
    for (int i = 0; i < sheet->columns * sheet->rows; i++)
        image_unref(sheet->images[i]);
    image_unref(sheet->whole);
    g_free(sheet->images);
    g_free(sheet->cells);
    g_free(sheet);
}

ScratchTiles *scratch_tiles_new(void)
{
    ScratchTiles *const tiles = g_new(ScratchTiles, 1);
    tiles->sheets = g_ptr_array_new_with_free_func(sheet_free);
    return tiles;
}

void scratch_tiles_free(ScratchTiles *tiles)
{
    g_ptr_array_unref(tiles->sheets);
    g_free(tiles);
}

void scratch_tiles_sweep(ScratchTiles *tiles)
{
    for (guint i = tiles->sheets->len; i-- > 0;) {
        Sheet *const sheet = tiles->sheets->pdata[i];
        if (sheet->shown)
            sheet->shown = false;
        else
            g_ptr_array_remove_index_fast(tiles->sheets, i);
    }
}

static Sheet *find_sheet(ScratchTiles *tiles, Image *whole, Size tile, const Scratched *scratched)
{
    const Size cell_grid = {scratched->scratches->columns, scratched->scratches->rows};
    for (guint i = 0; i < tiles->sheets->len; i++) {
        Sheet *const sheet = tiles->sheets->pdata[i];
        if (sheet->id == scratched->id && sheet->whole == whole && !sheet->shown &&
            sheet->outline.x == scratched->outline.x && sheet->outline.y == scratched->outline.y &&
            !memcmp(&sheet->tile, &tile, sizeof tile) &&
            !memcmp(&sheet->cell_grid, &cell_grid, sizeof cell_grid))
            return sheet;
    }
    const Size size = image_size(whole);
    Sheet *const sheet = g_new(Sheet, 1);
    *sheet = (Sheet){.id = scratched->id,
                     .whole = image_ref(whole),
                     .outline = scratched->outline,
                     .tile = tile,
                     .columns = (size.width + tile.width - 1) / tile.width,
                     .rows = (size.height + tile.height - 1) / tile.height,
                     .cell_grid = cell_grid};
    sheet->images = g_new0(Image *, (size_t)sheet->columns * sheet->rows);
    g_ptr_array_add(tiles->sheets, sheet);
    return sheet;
}

static Rect tile_rect(const Sheet *sheet, int index)
{
    const Size size = image_size(sheet->whole);
    return rect_intersect((Rect){index % sheet->columns * sheet->tile.width,
                                 index / sheet->columns * sheet->tile.height, sheet->tile.width,
                                 sheet->tile.height},
                          (Rect){0, 0, size.width, size.height});
}

static Axis axis_between(int pixels, float start, float length, int cells, float cells_start,
                         float cells_length)
{
    const float cells_per_unit = (float)cells / cells_length;
    const float step = length / (float)pixels * cells_per_unit;
    return (Axis){(start - cells_start) * cells_per_unit + step / 2 - 0.5F, step, cells};
}

static float axis_position(Axis axis, int pixel)
{
    const float position = axis.first + axis.step * (float)pixel;
    return CLAMP(position, 0, (float)(axis.count - 1));
}

/* The cells that have a say in these pixels. */
static Rect cells_under(Rect pixels, Axis across, Axis down)
{
    const int left = (int)axis_position(across, pixels.x);
    const int top = (int)axis_position(down, pixels.y);
    const int right = (int)ceilf(axis_position(across, pixels.x + pixels.width - 1));
    const int bottom = (int)ceilf(axis_position(down, pixels.y + pixels.height - 1));
    return (Rect){left, top, right - left + 1, bottom - top + 1};
}

static bool cells_differ(const Sheet *sheet, const Scratches *scratches, Rect cells)
{
    for (int row = cells.y; row < cells.y + cells.height; row++) {
        const int first = row * scratches->columns + cells.x;
        if (memcmp(&sheet->cells[first], &scratches->cells[first], cells.width) != 0)
            return true;
    }
    return false;
}

static Range levels_in(const Scratches *scratches, Rect cells)
{
    int least = SCRATCH_UNTOUCHED, most = 0;
    for (int row = cells.y; row < cells.y + cells.height; row++) {
        for (int column = cells.x; column < cells.x + cells.width; column++) {
            least = MIN(least, scratches->cells[row * scratches->columns + column]);
            most = MAX(most, scratches->cells[row * scratches->columns + column]);
        }
    }
    return (Range){(float)least, (float)most};
}

/* Over this many levels the picture goes from whole to gone: about a pixel. */
static float edge_levels(Axis across)
{
    return MIN(across.step, 1) * SCRATCH_LEVELS_PER_CELL;
}

static void rub_off(Picture *picture, Rect part, const Scratches *scratches, Axis across, Axis down)
{
    const Rect cells = cells_under(part, across, down);
    const float gain = 255 / edge_levels(across);
    /* For one row of pixels, the opacity at each column of cells; far from the edge, out of range.
     */
    g_autofree float *opacities = g_new0(float, cells.width + 1);
    for (int y = 0; y < part.height; y++) {
        const float row = axis_position(down, part.y + y);
        const uint8_t *const upper = &scratches->cells[(int)row * scratches->columns + cells.x];
        const uint8_t *const lower =
            &scratches->cells[(int)ceilf(row) * scratches->columns + cells.x];
        for (int i = 0; i < cells.width; i++) {
            const float level =
                (float)upper[i] + (float)(lower[i] - upper[i]) * (row - floorf(row));
            opacities[i] = (level - SCRATCH_EDGE) * gain + 128;
        }
        uint32_t *const pixels = picture_at(picture, 0, y);
        for (int x = 0; x < part.width; x++) {
            const float column = axis_position(across, part.x + x) - (float)cells.x;
            const float *const pair = &opacities[(int)column];
            const float opacity = pair[0] + (pair[1] - pair[0]) * (column - (float)(int)column);
            if (opacity < 255)
                pixels[x] = opacity > 0 ? pixel_multiply(pixels[x], (uint32_t)opacity) : 0;
        }
    }
}

static Image *bake_tile(const Sheet *sheet, Rect part, const Scratched *scratched, Axis across,
                        Axis down)
{
    const Range levels = levels_in(scratched->scratches, cells_under(part, across, down));
    if (levels.high < SCRATCH_EDGE - edge_levels(across))
        return NULL;
    Picture *const picture = image_cut(sheet->whole, part, scratched->rotation);
    if (levels.low < SCRATCH_EDGE + edge_levels(across))
        rub_off(picture, part, scratched->scratches, across, down);
    return image_bake(picture, scratched->rotation);
}

static void update(Sheet *sheet, const Scratched *scratched)
{
    const Scratches *const scratches = scratched->scratches;
    const Size size = image_size(sheet->whole);
    const Box box = scratched->outline;
    const Axis across = axis_between(size.width, box.x, box.width, scratches->columns,
                                     scratches->outline.x, scratches->outline.width);
    const Axis down = axis_between(size.height, box.y, box.height, scratches->rows,
                                   scratches->outline.y, scratches->outline.height);
    for (int i = 0; i < sheet->columns * sheet->rows; i++) {
        const Rect part = tile_rect(sheet, i);
        if (!sheet->cells || cells_differ(sheet, scratches, cells_under(part, across, down))) {
            image_unref(sheet->images[i]);
            sheet->images[i] = bake_tile(sheet, part, scratched, across, down);
        }
    }
    g_free(sheet->cells);
    sheet->cells = g_memdup2(scratches->cells, (size_t)scratches->columns * scratches->rows);
    sheet->serial = scratches->serial;
}

void scratch_tiles_add(ScratchTiles *tiles, DrawList *list, DrawItem item,
                       const Scratched *scratched)
{
    /* Tiles that were turned or scaled one by one would show their seams. */
    const bool tiled = item.angle == 0 && item.scale == 1 && !item.mirrored;
    const Size tile = tiled ? (Size){TILE_SIDE, TILE_SIDE} : image_size(item.image);
    Sheet *const sheet = find_sheet(tiles, item.image, tile, scratched);
    sheet->shown = true;
    if (!sheet->cells || sheet->serial != scratched->scratches->serial)
        update(sheet, scratched);

    const Point corner = {floorf(item.at.x - item.pivot.x + 0.5F),
                          floorf(item.at.y - item.pivot.y + 0.5F)};
    for (int i = 0; i < sheet->columns * sheet->rows; i++) {
        const Rect part = tile_rect(sheet, i);
        item.image = sheet->images[i];
        if (tiled) {
            item.at = (Point){corner.x + (float)part.x, corner.y + (float)part.y};
            item.pivot = (Point){0, 0};
        }
        if (item.image)
            draw_list_add(list, item);
    }
}
