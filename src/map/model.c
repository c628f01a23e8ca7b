#include "map/model.h"

#include "base/clock.h"
#include "base/error.h"

#define BLOCK_SHIFT 4
#define BLOCK_SIDE (1 << BLOCK_SHIFT)

typedef struct {
    int x, y;
} BlockPlace;

typedef struct {
    BlockPlace place; /* first, so that a block is its own key */
    TileArtId cells[BLOCK_SIDE][BLOCK_SIDE];
} Block;

static guint block_hash(gconstpointer key)
{
    const BlockPlace *place = key;
    return (guint)place->x * 0x9e3779b1U + (guint)place->y;
}

static gboolean block_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(BlockPlace)) == 0;
}

static void layer_free(gpointer data)
{
    MapLayer *layer = data;
    g_hash_table_unref(layer->blocks);
    g_array_unref(layer->props);
    g_free(layer);
}

TileMap *tilemap_new(Projection projection, Size cell)
{
    TileMap *map = g_new(TileMap, 1);
    *map = (TileMap){
        .projection = projection,
        .cell = cell,
        .owned_clips = g_ptr_array_new_with_free_func((GDestroyNotify)clip_free),
        .sheets = g_array_new(false, false, sizeof(Sheet)),
        .frames = g_array_new(false, false, sizeof(TileFrame)),
        .arts = g_array_new(false, false, sizeof(TileArt)),
        .layers = g_ptr_array_new_with_free_func(layer_free),
    };
    return map;
}

void tilemap_free(TileMap *map)
{
    if (!map)
        return;
    g_ptr_array_unref(map->owned_clips);
    for (guint i = 0; i < map->sheets->len; i++)
        picture_free(g_array_index(map->sheets, Sheet, i).painted);
    g_array_unref(map->sheets);
    g_array_unref(map->frames);
    g_array_unref(map->arts);
    g_ptr_array_unref(map->layers);
    g_free(map);
}

Extent tilemap_size(const TileMap *map)
{
    return (Extent){map->bounds.width, map->bounds.height};
}

Color tilemap_background(const TileMap *map)
{
    return map->background;
}

int tilemap_add_sheet(TileMap *map, Sheet sheet)
{
    g_array_append_val(map->sheets, sheet);
    return (int)map->sheets->len - 1;
}

TileArtId tilemap_add_tile_art(TileMap *map, TileArt art)
{
    if (map->arts->len == MAP_MAX_TILE_ARTS)
        return TILE_ART_NONE;
    g_array_append_val(map->arts, art);
    return (TileArtId)map->arts->len;
}

MapLayer *tilemap_add_layer(TileMap *map)
{
    if (map->layers->len == MAP_MAX_LAYERS)
        return NULL;
    MapLayer *layer = g_new(MapLayer, 1);
    *layer = (MapLayer){
        .opacity = 1,
        .tint = COLOR_WHITE,
        .blocks = g_hash_table_new_full(block_hash, block_equal, g_free, NULL),
        .props = g_array_new(false, false, sizeof(Prop)),
    };
    g_ptr_array_add(map->layers, layer);
    return layer;
}

void tilemap_put(TileMap *map, MapLayer *layer, int x, int y, TileArtId id)
{
    const BlockPlace place = {x >> BLOCK_SHIFT, y >> BLOCK_SHIFT};
    Block *block = g_hash_table_lookup(layer->blocks, &place);
    if (!block) {
        block = g_new0(Block, 1);
        block->place = place;
        g_hash_table_add(layer->blocks, block);
    }
    block->cells[y & (BLOCK_SIDE - 1)][x & (BLOCK_SIDE - 1)] = id;

    const Box box = tilemap_tile_art(map, id)->box;
    layer->cells = rect_union(layer->cells, (Rect){x, y, 1, 1});
    layer->reach = box_union(layer->reach, box);
    map->covered_area += (double)box.width * box.height;
}

TileArtId map_layer_get(const MapLayer *layer, int x, int y)
{
    const BlockPlace place = {x >> BLOCK_SHIFT, y >> BLOCK_SHIFT};
    const Block *block = g_hash_table_lookup(layer->blocks, &place);
    return block ? block->cells[y & (BLOCK_SIDE - 1)][x & (BLOCK_SIDE - 1)] : TILE_ART_NONE;
}

Box tilemap_cells_box(const TileMap *map, Rect cells)
{
    const float width = (float)map->cell.width;
    const float height = (float)map->cell.height;
    if (map->projection == PROJECTION_ORTHOGONAL)
        return (Box){(float)cells.x * width, (float)cells.y * height, (float)cells.width * width,
                     (float)cells.height * height};
    const float side = (float)(cells.width + cells.height) / 2;
    return (Box){(float)(cells.x - cells.y - cells.height) * width / 2,
                 (float)(cells.x + cells.y) * height / 2, side * width, side * height};
}

Point tilemap_cell_foot(const TileMap *map, int x, int y)
{
    const Box box = tilemap_cells_box(map, (Rect){x, y, 1, 1});
    return (Point){box.x, box.y + box.height};
}

int tilemap_frame_at(const TileMap *map, const TileArt *art, int64_t time_usec, int64_t *until_usec)
{
    if (art->frame_count == 1)
        return art->first_frame;
    const TileFrame *frames = &g_array_index(map->frames, TileFrame, art->first_frame);
    const int64_t phase_usec = MAX(time_usec, 0) % frames[art->frame_count - 1].end_usec;
    int frame = 0;
    while (frames[frame].end_usec <= phase_usec)
        frame++;
    *until_usec = MIN(*until_usec, time_usec + frames[frame].end_usec - phase_usec);
    return art->first_frame + frame;
}

static Box prop_bounds(const Prop *prop, Box map_bounds)
{
    const Point unit = point_from_angle(prop->angle);
    const Box box = prop->box;
    const Point centre = point_turn((Point){box.x + box.width / 2, box.y + box.height / 2}, unit);
    const float width = fabsf(box.width * unit.x) + fabsf(box.height * unit.y);
    const float height = fabsf(box.width * unit.y) + fabsf(box.height * unit.x);
    return (Box){
        prop->repeat_x ? map_bounds.x : prop->at.x + centre.x - width / 2,
        prop->repeat_y ? map_bounds.y : prop->at.y + centre.y - height / 2,
        prop->repeat_x ? map_bounds.width : width,
        prop->repeat_y ? map_bounds.height : height,
    };
}

/* Sets the bounds of the layer's props, and returns the box around all that it draws. */
static Box measure_layer(TileMap *map, MapLayer *layer)
{
    Box painted = {0};
    if (!rect_is_empty(layer->cells)) {
        painted = tilemap_cells_box(map, layer->cells);
        painted.x += layer->reach.x;
        painted.y += layer->reach.y + (float)map->cell.height;
        painted.width += layer->reach.width - (float)map->cell.width;
        painted.height += layer->reach.height - (float)map->cell.height;
    }
    const Box bounds = box_move(map->bounds, (Point){-layer->offset.x, -layer->offset.y});
    for (guint i = 0; i < layer->props->len; i++) {
        Prop *prop = &g_array_index(layer->props, Prop, i);
        prop->bounds = prop_bounds(prop, bounds);
        painted = box_union(painted, prop->bounds);
        map->covered_area += (double)prop->bounds.width * prop->bounds.height;
    }
    return box_move(painted, layer->offset);
}

bool tilemap_finish(TileMap *map, Box bounds, GError **error)
{
    map->painted = map->bounds = bounds;
    for (guint i = 0; i < map->layers->len; i++) {
        MapLayer *layer = map->layers->pdata[i];
        if (layer->reach.width > (float)(MAP_MAX_TILE_SPAN * map->cell.width) ||
            layer->reach.height > (float)(MAP_MAX_TILE_SPAN * map->cell.height))
            return error_set(error, "a tile reaches over more than the limit of %d cells",
                             MAP_MAX_TILE_SPAN);
        map->painted = box_union(map->painted, measure_layer(map, layer));
    }
    const Box all = box_union(map->painted, (Box){0, 0, 1, 1});
    if (MAX(all.width, all.height) > MAP_MAX_PIXELS)
        return error_set(error, "the map is %.0f by %.0f pixels, past the limit of %d a side",
                         all.width, all.height, MAP_MAX_PIXELS);
    if (map->covered_area > (double)MAP_MAX_OVERDRAW * map->painted.width * map->painted.height)
        return error_set(error, "the tiles lie more than %d deep on average, which is the limit",
                         MAP_MAX_OVERDRAW);
    return true;
}
