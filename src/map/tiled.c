/* Reads the layers of a Tiled map, and places them where Tiled does. */
#include "base/limits.h"
#include "map/tiled_data.h"
#include "map/tiled_object.h"

/* Tiled grows an infinite map in squares of this many cells. */
#define INFINITE_STEP 16
#define MAX_TILESETS 1024

typedef struct {
    TiledNode root;
    TileMap *map;
    TiledTiles *tiles;
    TiledObjects objects;
    bool infinite;
    Size grid;
    Rect used_cells; /* in any layer, even a hidden one */
    int64_t cell_count;
    Point least_offset, most_offset;
} Reader;

/* What a layer takes from the groups around it. */
typedef struct {
    Point offset;
    float opacity;
    Color tint;
    bool visible;
    Point parallax;
} Style;

/* Tiled's own place for grid pixel (0, 0), which matters to what is not on the grid. */
static Point tiled_origin(const Reader *reader)
{
    if (reader->map->projection == PROJECTION_ORTHOGONAL)
        return (Point){0, 0};
    return (Point){-floorf((float)reader->grid.height * (float)reader->map->cell.width / 2), 0};
}

static Style read_style(TiledNode node, Style outer)
{
    return (Style){
        .offset = {outer.offset.x + tiled_pixels(node, "offsetx", 0),
                   outer.offset.y + tiled_pixels(node, "offsety", 0)},
        .opacity = outer.opacity * (float)tiled_number(node, "opacity", 1, 0, 1),
        .tint = color_multiply(outer.tint, tiled_color(node, "tintcolor", COLOR_WHITE)),
        .visible = outer.visible && tiled_flag(node, "visible", true),
        .parallax = {outer.parallax.x * tiled_pixels(node, "parallaxx", 1),
                     outer.parallax.y * tiled_pixels(node, "parallaxy", 1)},
    };
}

/* Makes `*layer` when the first thing is put in it, so that an empty layer is never refused. */
static bool need_layer(Reader *reader, TiledNode node, const Style *style, MapLayer **layer)
{
    if (*layer)
        return true;
    if (style->parallax.x != 1 || style->parallax.y != 1)
        tiled_fail(node, "parallax is not supported; set the parallax factor to 1");
    *layer = tilemap_add_layer(reader->map);
    if (!*layer) {
        tiled_fail(node, "the map has more than the limit of %d layers", MAP_MAX_LAYERS);
        return false;
    }
    (*layer)->offset = style->offset;
    (*layer)->opacity = style->opacity * (float)(style->tint >> 24) / 255;
    (*layer)->tint = style->tint | COLOR_BLACK;
    return true;
}

/* `holder` is the layer itself, or one of its chunks. */
static void read_cells(Reader *reader, TiledNode node, TiledNode holder, const Style *style,
                       MapLayer **layer)
{
    const int most = MAP_MAX_PIXELS;
    const Rect area = {tiled_int(holder, "x", 0, -most, most),
                       tiled_int(holder, "y", 0, -most, most),
                       tiled_int(holder, "width", reader->grid.width, 0, most),
                       tiled_int(holder, "height", reader->grid.height, 0, most)};
    /* Cells are kept in squares, so a thin strip costs as much as a wider one. */
    reader->cell_count += (int64_t)MAX(area.width, INFINITE_STEP) * MAX(area.height, INFINITE_STEP);
    if (reader->cell_count > MAP_MAX_CELLS) {
        tiled_fail(node, "the layers hold more than the limit of %d cells", MAP_MAX_CELLS);
        return;
    }
    const int count = area.width * area.height;
    g_autofree uint32_t *gids = tiled_data_decode(node, holder, (size_t)count);
    uint32_t last_gid = 0;
    TileArtId art = TILE_ART_NONE;
    for (int i = 0; gids && i < count; i++) {
        if ((gids[i] & TILED_GID_MASK) == 0)
            continue;
        const Rect cell = {area.x + i % area.width, area.y + i / area.width, 1, 1};
        reader->used_cells = rect_union(reader->used_cells, cell);
        if (!style->visible)
            continue;
        if (gids[i] != last_gid)
            art = tiled_tiles_find(reader->tiles, reader->root, gids[i], node).art;
        last_gid = gids[i];
        if (art == TILE_ART_NONE || !need_layer(reader, node, style, layer))
            return;
        tilemap_put(reader->map, *layer, cell.x, cell.y, art);
    }
}

static void read_tile_layer(Reader *reader, TiledNode node, const Style *style)
{
    if (!style->visible && !reader->infinite)
        return;
    MapLayer *layer = NULL;
    const TiledNode chunks = tiled_child(node, "chunks");
    for (size_t i = 0; i < tiled_count(chunks) && !tiled_failed(node); i++)
        read_cells(reader, node, tiled_item(chunks, i), style, &layer);
    const char *data = tiled_text(node, "data", "");
    if (!chunks.json && (!reader->infinite || data[strspn(data, " \t\r\n")]))
        read_cells(reader, node, node, style, &layer);
}

static int compare_depth(gconstpointer a, gconstpointer b)
{
    const float first = ((const Prop *)a)->at.y;
    const float second = ((const Prop *)b)->at.y;
    return (first > second) - (first < second);
}

static void read_object_layer(Reader *reader, TiledNode node, const Style *style)
{
    MapLayer *layer = NULL;
    const TiledNode objects = tiled_child(node, "objects");
    for (size_t i = 0; style->visible && i < tiled_count(objects) && !tiled_failed(node); i++) {
        Prop prop;
        if (tiled_object_read(&reader->objects, tiled_item(objects, i), &prop) &&
            need_layer(reader, node, style, &layer))
            g_array_append_val(layer->props, prop);
    }
    if (layer && tiled_word(node, "draworder", TILED_WORDS("topdown", "index")) == 0)
        g_array_sort(layer->props, compare_depth);
}

static void read_image_layer(Reader *reader, TiledNode node, const Style *style)
{
    const TileArtId art = style->visible ? tiled_tiles_image(reader->tiles, node) : TILE_ART_NONE;
    MapLayer *layer = NULL;
    if (art == TILE_ART_NONE || !need_layer(reader, node, style, &layer))
        return;
    /* Before Tiled 0.15, x and y were the offset. */
    const Point origin = tiled_origin(reader);
    const Prop prop = {
        .art = art,
        .at = {origin.x + tiled_pixels(node, "x", 0), origin.y + tiled_pixels(node, "y", 0)},
        .box = tilemap_tile_art(reader->map, art)->box,
        .opacity = 1,
        .repeat_x = tiled_flag(node, "repeatx", false),
        .repeat_y = tiled_flag(node, "repeaty", false),
    };
    g_array_append_val(layer->props, prop);
}

static void read_layers(Reader *reader, TiledNode parent, Style outer)
{
    static void (*const readers[])(Reader *, TiledNode, const Style *) = {
        read_tile_layer, read_object_layer, read_image_layer};
    const TiledNode layers = tiled_child(parent, "layers");
    for (size_t i = 0; i < tiled_count(layers) && !tiled_failed(parent); i++) {
        const TiledNode node = tiled_item(layers, i);
        const Style style = read_style(node, outer);
        const size_t type = (size_t)tiled_word(
            node, "type", TILED_WORDS("tilelayer", "objectgroup", "imagelayer", "group"));
        const char *mode = tiled_text(node, "mode", "normal");
        if (style.visible && g_ascii_strcasecmp(mode, "normal") != 0)
            tiled_fail(node, "the blend mode \"%.40s\" is not supported; use normal", mode);
        if (type == G_N_ELEMENTS(readers)) {
            read_layers(reader, node, style);
            continue;
        }
        readers[type](reader, node, &style);
        reader->least_offset = (Point){MIN(reader->least_offset.x, style.offset.x),
                                       MIN(reader->least_offset.y, style.offset.y)};
        reader->most_offset = (Point){MAX(reader->most_offset.x, style.offset.x),
                                      MAX(reader->most_offset.y, style.offset.y)};
    }
}

/* The box that Tiled exports as an image: the grid, widened by the offsets of its layers. */
static Box bounding_box(const Reader *reader)
{
    Rect cells = {0, 0, reader->grid.width, reader->grid.height};
    if (reader->infinite) {
        const Rect used =
            rect_is_empty(reader->used_cells) ? (Rect){0, 0, 1, 1} : reader->used_cells;
        cells.x = used.x & -INFINITE_STEP;
        cells.y = used.y & -INFINITE_STEP;
        cells.width = ((used.x + used.width + INFINITE_STEP - 1) & -INFINITE_STEP) - cells.x;
        cells.height = ((used.y + used.height + INFINITE_STEP - 1) & -INFINITE_STEP) - cells.y;
    }
    const Box grid = tilemap_cells_box(reader->map, cells);
    const Point least = {floorf(reader->least_offset.x), floorf(reader->least_offset.y)};
    const Point most = {ceilf(reader->most_offset.x), ceilf(reader->most_offset.y)};
    return box_union(box_move(grid, least), box_move(grid, most));
}

static TileMap *read_map(ArtLoader *loader, TiledNode root)
{
    const Projection projection =
        tiled_word(root, "orientation", TILED_WORDS("orthogonal", "isometric"));
    const Size cell = {tiled_int(root, "tilewidth", 0, 1, LIMIT_PICTURE_SIDE),
                       tiled_int(root, "tileheight", 0, 1, LIMIT_PICTURE_SIDE)};
    Reader reader = {
        .root = root,
        .infinite = tiled_flag(root, "infinite", false),
        .grid = {tiled_int(root, "width", 0, 0, MAP_MAX_PIXELS),
                 tiled_int(root, "height", 0, 0, MAP_MAX_PIXELS)},
    };
    if (!cell.width || !cell.height ||
        !(reader.infinite || (reader.grid.width && reader.grid.height)))
        tiled_fail(root, "a Tiled map needs a width, a height, a tilewidth and a tileheight");
    if (tiled_count(tiled_child(root, "tilesets")) > MAX_TILESETS)
        tiled_fail(root, "the map has more than the limit of %d tilesets", MAX_TILESETS);

    g_autoptr(TileMap) map = reader.map = tilemap_new(projection, cell);
    g_autoptr(TiledTiles) tiles = reader.tiles = tiled_tiles_new(map, loader);
    ArtPainter *const painter = art_loader_painter(loader);
    reader.objects = (TiledObjects){.root = root, .map = map, .tiles = tiles, .painter = painter};
    const int order = tiled_word(root, "renderorder",
                                 TILED_WORDS("right-down", "right-up", "left-down", "left-up"));
    map->upward = order % 2;
    map->leftward = order / 2;
    map->background = tiled_color(root, "backgroundcolor", COLOR_CLEAR);
    read_layers(&reader, root,
                (Style){.opacity = 1, .tint = COLOR_WHITE, .visible = true, .parallax = {1, 1}});

    g_autoptr(GError) cause = NULL;
    if (!tiled_failed(root) && !tilemap_finish(map, bounding_box(&reader), &cause))
        tiled_fail(root, "%s", cause->message);
    return tiled_failed(root) ? NULL : g_steal_pointer(&map);
}

TileMap *tilemap_open(ArtLoader *loader, const char *path, GError **error)
{
    g_auto(TiledFiles) files;
    tiled_files_init(&files);
    TileMap *map = read_map(loader, tiled_load(&files, path, "map"));
    if (!map)
        g_propagate_error(error, g_steal_pointer(&files.error));
    return map;
}
