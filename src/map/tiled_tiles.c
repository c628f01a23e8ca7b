#include "map/tiled_tiles.h"

#include "base/clock.h"
#include "base/limits.h"

#define GID_FLIP_SHIFT 29
#define MAX_ANIMATION_FRAMES 1024
#define MAX_FRAMES (1 << 20) /* of all tiles together */

/* A tileset, or a map or template: anything whose children are looked up by number. */
typedef struct {
    GHashTable *entries; /* a tileset's <tile> nodes, by id */
    GHashTable *found;   /* an owner's TiledTile, by gid */
} Index;

struct TiledTiles {
    TileMap *map;
    ArtLoader *loader;
    GHashTable *indexes; /* by JSON node */
    GHashTable *sheets;  /* index + 1, by colour key and path */
};

static void index_free(gpointer data)
{
    Index *index = data;
    g_hash_table_unref(index->entries);
    g_hash_table_unref(index->found);
    g_free(index);
}

TiledTiles *tiled_tiles_new(TileMap *map, ArtLoader *loader)
{
    TiledTiles *tiles = g_new(TiledTiles, 1);
    *tiles = (TiledTiles){map, loader, g_hash_table_new_full(NULL, NULL, NULL, index_free),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return tiles;
}

void tiled_tiles_free(TiledTiles *tiles)
{
    g_hash_table_unref(tiles->indexes);
    g_hash_table_unref(tiles->sheets);
    g_free(tiles);
}

static Index *index_of(TiledTiles *tiles, TiledNode node)
{
    Index *index = g_hash_table_lookup(tiles->indexes, node.json);
    if (index)
        return index;
    index = g_new(Index, 1);
    *index = (Index){g_hash_table_new(NULL, NULL), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_hash_table_insert(tiles->indexes, node.json, index);
    const TiledNode list = tiled_child(node, "tiles");
    for (size_t i = 0; i < tiled_count(list); i++) {
        const TiledNode entry = tiled_item(list, i);
        const int id = tiled_int(entry, "id", 0, 0, TILED_GID_MASK);
        g_hash_table_insert(index->entries, GINT_TO_POINTER(id), entry.json);
    }
    return index;
}

/* What a tileset says about one tile. Before Tiled 1.2, JSON keyed these by id. */
static TiledNode tile_entry(TiledTiles *tiles, TiledNode tileset, int id)
{
    char key[16];
    g_snprintf(key, sizeof(key), "%d", id);
    TiledNode entry = tiled_child(tiled_child(tileset, "tiles"), key);
    if (!entry.json)
        entry.json = g_hash_table_lookup(index_of(tiles, tileset)->entries, GINT_TO_POINTER(id));
    return entry;
}

/* The whole of the picture that `node` names. */
static bool open_sheet(TiledTiles *tiles, TiledNode node, TileFrame *frame)
{
    g_autofree char *path = tiled_path(node, "image");
    if (!path)
        return tiled_fail(node, "an embedded image is not supported; save it as a file");
    const Color key = tiled_color(node, "transparentcolor", COLOR_CLEAR);
    g_autofree char *name = g_strdup_printf("%08x%s", key, path);
    int sheet = GPOINTER_TO_INT(g_hash_table_lookup(tiles->sheets, name)) - 1;
    if (sheet < 0) {
        g_autoptr(GError) cause = NULL;
        const ClipSpec spec = {.source = CLIP_SOURCE_FILES, .paths = TILED_WORDS(path)};
        Clip *clip = clip_open(tiles->loader, &spec, &cause);
        if (!clip)
            return tiled_fail(node, "%s", cause->message);
        g_ptr_array_add(tiles->map->owned_clips, clip);
        sheet = tilemap_add_sheet(tiles->map, (Sheet){.clip = clip, .key = key});
        g_hash_table_insert(tiles->sheets, g_steal_pointer(&name), GINT_TO_POINTER(sheet + 1));
    }
    const Extent size = g_array_index(tiles->map->sheets, Sheet, sheet).clip->frames[0].size;
    frame->sheet = sheet;
    frame->cut = (Rect){0, 0, MAX(1, (int)lroundf(size.width)), MAX(1, (int)lroundf(size.height))};
    return true;
}

static bool names_image(TiledNode node)
{
    return tiled_text(node, "image", NULL) || tiled_child(node, "embedded").json;
}

static bool cut_from_grid(TiledNode tileset, int id, Rect *cut)
{
    const int width = tiled_int(tileset, "tilewidth", 0, 1, LIMIT_PICTURE_SIDE);
    const int height = tiled_int(tileset, "tileheight", 0, 1, LIMIT_PICTURE_SIDE);
    const int margin = tiled_int(tileset, "margin", 0, 0, LIMIT_PICTURE_SIDE);
    const int spacing = tiled_int(tileset, "spacing", 0, 0, LIMIT_PICTURE_SIDE);
    if (width == 0 || height == 0)
        return tiled_fail(tileset, "the tileset needs a tilewidth and a tileheight");
    const int columns = MAX(0, cut->width - margin + spacing) / (width + spacing);
    const int rows = MAX(0, cut->height - margin + spacing) / (height + spacing);
    if (columns == 0 || id / columns >= rows)
        return tiled_fail(tileset, "the map uses tile %d, but the tileset's image holds %d tiles",
                          id, columns * rows);
    *cut = (Rect){margin + id % columns * (width + spacing),
                  margin + id / columns * (height + spacing), width, height};
    return true;
}

static bool cut_tile(TiledTiles *tiles, TiledNode tileset, int id, TileFrame *frame)
{
    if (names_image(tileset))
        return open_sheet(tiles, tileset, frame) && cut_from_grid(tileset, id, &frame->cut);
    const TiledNode entry = tile_entry(tiles, tileset, id);
    if (!names_image(entry))
        return tiled_fail(tileset, "the map uses tile %d, which this tileset does not have", id);
    if (!open_sheet(tiles, entry, frame))
        return false;
    Rect *cut = &frame->cut;
    cut->x = tiled_int(entry, "x", 0, 0, cut->width - 1);
    cut->y = tiled_int(entry, "y", 0, 0, cut->height - 1);
    cut->width = tiled_int(entry, "width", cut->width - cut->x, 1, cut->width - cut->x);
    cut->height = tiled_int(entry, "height", cut->height - cut->y, 1, cut->height - cut->y);
    return true;
}

/* Appends the frames of a tile's animation, if it has one. */
static bool add_animation(TiledTiles *tiles, TiledNode tileset, int id)
{
    const TiledNode animation = tiled_child(tile_entry(tiles, tileset, id), "animation");
    const size_t count = tiled_count(animation);
    if (count > MAX_ANIMATION_FRAMES || tiles->map->frames->len + count > MAX_FRAMES)
        return tiled_fail(tileset, "tile %d is past the limit of %d frames a tile or %d a map", id,
                          MAX_ANIMATION_FRAMES, MAX_FRAMES);
    TileFrame frame = {0};
    for (size_t i = 0; i < count; i++) {
        const TiledNode step = tiled_item(animation, i);
        if (!cut_tile(tiles, tileset, tiled_int(step, "tileid", 0, 0, TILED_GID_MASK), &frame))
            return false;
        /* As in Tiled, an animation stops at a frame of no duration. */
        const int msec = tiled_int(step, "duration", 0, 0, INT_MAX);
        frame.end_usec = msec ? frame.end_usec + msec * USEC_PER_MSEC : USEC_NEVER;
        g_array_append_val(tiles->map->frames, frame);
        if (msec == 0)
            break;
    }
    return true;
}

/* Takes the frames from `first_frame` on. */
static TileArtId add_tile_art(TileMap *map, TileArt art, TiledNode user)
{
    art.frame_count = (int)map->frames->len - art.first_frame;
    const TileArtId id = tiled_failed(user) ? TILE_ART_NONE : tilemap_add_tile_art(map, art);
    if (id == TILE_ART_NONE)
        tiled_fail(user, "the map uses more than the limit of %d different tiles",
                   MAP_MAX_TILE_ARTS);
    return id;
}

Box tiled_tile_fit(const TiledTile *tile, Box box, uint32_t gid)
{
    Point scale = {box.width / tile->size.width, box.height / tile->size.height};
    if (tiled_word(tile->tileset, "fillmode", TILED_WORDS("stretch", "preserve-aspect-fit")))
        scale.x = scale.y = MIN(scale.x, scale.y);
    const TiledNode offset = tiled_child(tile->tileset, "tileoffset");
    const int most = LIMIT_PICTURE_SIDE;
    Point centre = {box.x + box.width / 2 + scale.x * (float)tiled_int(offset, "x", 0, -most, most),
                    box.y + box.height / 2 +
                        scale.y * (float)tiled_int(offset, "y", 0, -most, most)};
    Extent size = {tile->size.width * scale.x, tile->size.height * scale.y};
    if (gid >> GID_FLIP_SHIFT & FLIP_DIAGONAL) {
        /* The sides change places, and the bottom left corner stays. */
        const float shift = (box.height - box.width) / 2;
        centre = (Point){centre.x + shift, centre.y + shift};
        size = (Extent){size.height, size.width};
    }
    return (Box){centre.x - size.width / 2, centre.y - size.height / 2, size.width, size.height};
}

/* The tileset that `gid` falls in, and its id there. */
static TiledNode find_tileset(TiledNode owner, uint32_t gid, int *id)
{
    const TiledNode list = tiled_child(owner, "tilesets");
    TiledNode best = tiled_child(owner, "tileset");
    int best_first = best.json ? tiled_int(best, "firstgid", 1, 1, TILED_GID_MASK) : 0;
    const int number = (int)(gid & TILED_GID_MASK);
    for (size_t i = 0; i < tiled_count(list); i++) {
        const int first = tiled_int(tiled_item(list, i), "firstgid", 1, 1, TILED_GID_MASK);
        if (first <= number && first >= best_first) {
            best = tiled_item(list, i);
            best_first = first;
        }
    }
    *id = number - best_first;
    g_autofree char *path = tiled_path(best, "source");
    return path ? tiled_load(owner.files, path, "tileset") : best;
}

static TiledTile read_tile(TiledTiles *tiles, TiledNode owner, uint32_t gid, TiledNode user)
{
    TileMap *map = tiles->map;
    int id;
    TiledTile tile = {.tileset = find_tileset(owner, gid, &id)};
    if (!tile.tileset.json || id < 0)
        tiled_fail(user, "tile number %u is in none of the map's tilesets", gid & TILED_GID_MASK);
    TileArt art = {.first_frame = (int)map->frames->len, .flips = gid >> GID_FLIP_SHIFT};
    TileFrame still = {0};
    if (tiled_failed(user) || !cut_tile(tiles, tile.tileset, id, &still) ||
        !add_animation(tiles, tile.tileset, id))
        return tile;
    if ((int)map->frames->len == art.first_frame)
        g_array_append_val(map->frames, still);

    tile.size = (Extent){(float)still.cut.width, (float)still.cut.height};
    const Extent drawn = tiled_word(tile.tileset, "tilerendersize", TILED_WORDS("tile", "grid"))
                             ? (Extent){(float)map->cell.width, (float)map->cell.height}
                             : tile.size;
    art.box = tiled_tile_fit(&tile, (Box){0, -drawn.height, drawn.width, drawn.height}, gid);
    tile.art = add_tile_art(map, art, user);
    return tile;
}

TiledTile tiled_tiles_find(TiledTiles *tiles, TiledNode owner, uint32_t gid, TiledNode user)
{
    GHashTable *found = index_of(tiles, owner)->found;
    const TiledTile *known = g_hash_table_lookup(found, GUINT_TO_POINTER(gid));
    if (known)
        return *known;
    const TiledTile tile = read_tile(tiles, owner, gid, user);
    g_hash_table_insert(found, GUINT_TO_POINTER(gid), g_memdup2(&tile, sizeof(tile)));
    return tile;
}

TileArtId tiled_tiles_still(TiledTiles *tiles, int sheet, Size size, TiledNode user)
{
    const TileArt art = {.first_frame = (int)tiles->map->frames->len,
                         .box = {0, 0, (float)size.width, (float)size.height}};
    const TileFrame frame = {.sheet = sheet};
    g_array_append_val(tiles->map->frames, frame);
    return add_tile_art(tiles->map, art, user);
}

TileArtId tiled_tiles_image(TiledTiles *tiles, TiledNode node)
{
    TileFrame frame = {0};
    if (!names_image(node) || !open_sheet(tiles, node, &frame))
        return TILE_ART_NONE;
    return tiled_tiles_still(tiles, frame.sheet, (Size){frame.cut.width, frame.cut.height}, node);
}
