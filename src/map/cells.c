/* Maps written in the configuration: rows of letters, and a sprite for each letter. */
#include "base/error.h"
#include "map/model.h"

#define LETTER_COUNT G_N_ELEMENTS(((TileCells *)NULL)->tiles)

static const Clip *tile_of(const TileCells *cells, char letter)
{
    return (guchar)letter < LETTER_COUNT ? cells->tiles[(guchar)letter] : NULL;
}

static Size cell_size(const TileCells *cells)
{
    if (cells->cell.width > 0 && cells->cell.height > 0)
        return cells->cell;
    for (const char *const *row = cells->rows; *row; row++) {
        for (const char *letter = *row; *letter; letter++) {
            const Clip *clip = tile_of(cells, *letter);
            if (clip)
                return (Size){MAX(1, (int)lroundf(clip->frames[0].size.width)),
                              MAX(1, (int)lroundf(clip->frames[0].size.height))};
        }
    }
    return (Size){0};
}

/* A sprite stands on the bottom of its cell: at the left, or in the middle of a diamond. */
static TileArtId add_sprite(TileMap *map, const Clip *clip)
{
    TileArt art = {.first_frame = (int)map->frames->len, .frame_count = clip->frame_count};
    for (int i = 0; i < clip->frame_count; i++) {
        const TileFrame frame = {
            .sheet = tilemap_add_sheet(map, (Sheet){.clip = clip, .frame = i}),
            .end_usec = clip->frames[i].end_usec,
        };
        g_array_append_val(map->frames, frame);
        const Extent size = clip->frames[i].size;
        const float left =
            map->projection == PROJECTION_ISOMETRIC ? ((float)map->cell.width - size.width) / 2 : 0;
        art.box = box_union(art.box, (Box){left, -size.height, size.width, size.height});
    }
    return tilemap_add_tile_art(map, art);
}

TileMap *tilemap_from_cells(const TileCells *cells, GError **error)
{
    const Size cell = cell_size(cells);
    if (cell.width == 0) {
        error_set(error, "no cell holds a tile, so the size of a cell is unknown; set \"cell\"");
        return NULL;
    }
    g_autoptr(TileMap) map = tilemap_new(cells->projection, cell);
    map->of_sprites = true;
    MapLayer *layer = tilemap_add_layer(map);
    TileArtId arts[LETTER_COUNT] = {TILE_ART_NONE};
    Rect grid = {0};
    for (int y = 0; cells->rows[y]; y++) {
        for (int x = 0; cells->rows[y][x]; x++) {
            grid = rect_union(grid, (Rect){x, y, 1, 1});
            const Clip *clip = tile_of(cells, cells->rows[y][x]);
            if (!clip)
                continue;
            TileArtId *art = &arts[(guchar)cells->rows[y][x]];
            if (*art == TILE_ART_NONE)
                *art = add_sprite(map, clip);
            tilemap_put(map, layer, x, y, *art);
        }
    }
    return tilemap_finish(map, tilemap_cells_box(map, grid), error) ? g_steal_pointer(&map) : NULL;
}
