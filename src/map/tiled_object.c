#include "map/tiled_object.h"

#include "art/remote.h"
#include "base/limits.h"

#define MAX_TEXT_PIXELS (16 << 20) /* of all text objects together */
#define MAX_FONT_PIXELS 1024

typedef struct {
    TiledNode own, template;
} Object;

/* The object itself, or its template's where it leaves `key` out. */
static TiledNode holder_of(const Object *object, const char *key)
{
    return tiled_child(object->own, key).json ? object->own
                                              : tiled_child(object->template, "object");
}

/* The first two arguments of any tiled_ function that reads a field. */
#define FIELD(object, key) holder_of(object, key), key

static Extent object_size(const Object *object)
{
    return (Extent){(float)tiled_number(FIELD(object, "width"), 0, 0, MAP_MAX_PIXELS),
                    (float)tiled_number(FIELD(object, "height"), 0, 0, MAP_MAX_PIXELS)};
}

/* Isometric objects are placed along the two axes, with a cell's height as the unit of both. */
static Point object_place(const TileMap *map, TiledNode node)
{
    const Point at = {tiled_pixels(node, "x", 0), tiled_pixels(node, "y", 0)};
    if (map->projection == PROJECTION_ORTHOGONAL)
        return at;
    return (Point){(at.x - at.y) * (float)map->cell.width / (float)map->cell.height / 2,
                   (at.x + at.y) / 2};
}

/* The point of a tile object that its x and y name, in fractions of its size. */
static Point tile_anchor(const TileMap *map, TiledNode tileset)
{
    const int word =
        tiled_word(tileset, "objectalignment",
                   TILED_WORDS("unspecified", "topleft", "top", "topright", "left", "center",
                               "right", "bottomleft", "bottom", "bottomright"));
    if (word == 0)
        return (Point){map->projection == PROJECTION_ISOMETRIC ? 0.5F : 0, 1};
    const div_t place = div(word - 1, 3);
    return (Point){(float)place.rem / 2, (float)place.quot / 2};
}

static void read_tile(TiledObjects *objects, const Object *object, Prop *prop)
{
    const uint32_t gid = (uint32_t)tiled_number(FIELD(object, "gid"), 0, 0, UINT32_MAX);
    if ((gid & TILED_GID_MASK) == 0)
        return;
    const TiledNode owner = tiled_child(object->own, "gid").json ? objects->root : object->template;
    const TiledTile tile = tiled_tiles_find(objects->tiles, owner, gid, object->own);
    if (tile.art == TILE_ART_NONE)
        return;
    Extent size = object_size(object);
    size.width = size.width > 0 ? size.width : tile.size.width;
    size.height = size.height > 0 ? size.height : tile.size.height;
    const Point anchor = tile_anchor(objects->map, tile.tileset);
    const Box box = {-anchor.x * size.width, -anchor.y * size.height, size.width, size.height};
    prop->art = tile.art;
    prop->box = tiled_tile_fit(&tile, box, gid);
}

static char *read_font(TiledNode text)
{
    if (tiled_flag(text, "underline", false) || tiled_flag(text, "strikeout", false))
        tiled_fail(text, "underline and strikeout are not supported in a text object");
    return g_strdup_printf("%s, %s %s %d", tiled_text(text, "fontfamily", "sans-serif"),
                           tiled_flag(text, "bold", false) ? "Bold" : "",
                           tiled_flag(text, "italic", false) ? "Italic" : "",
                           tiled_int(text, "pixelsize", 16, 1, MAX_FONT_PIXELS));
}

static void read_text(TiledObjects *objects, const Object *object, Prop *prop)
{
    static const TextAlign aligns[] = {TEXT_ALIGN_LEFT, TEXT_ALIGN_CENTER, TEXT_ALIGN_RIGHT};
    const TiledNode text = tiled_child(FIELD(object, "text"));
    const Extent room = object_size(object);
    const int across = tiled_word(text, "halign", TILED_WORDS("left", "center", "right"));
    const int down = tiled_word(text, "valign", TILED_WORDS("top", "center", "bottom"));
    g_autofree char *font = read_font(text);
    const TextStyle style = {.font = font,
                             .color = tiled_color(text, "color", COLOR_BLACK),
                             .align = aligns[across],
                             .width = tiled_flag(text, "wrap", false) ? room.width : 0};
    const char *string = tiled_text(text, "text", "");
    if (strlen(string) > LIMIT_TEXT_BYTES)
        tiled_fail(object->own, "the text is past the limit of %d bytes", LIMIT_TEXT_BYTES);
    g_autoptr(GError) error = NULL;
    Extent size = {0};
    remote_text_measure(&style, string, objects->painter, &size, &error);
    objects->text_pixels += (double)size.width * size.height;
    if (objects->text_pixels > MAX_TEXT_PIXELS)
        tiled_fail(object->own, "the text objects are past the limit of %d pixels",
                   MAX_TEXT_PIXELS);
    if (tiled_failed(text))
        return;

    Picture *picture = error ? NULL : remote_text_paint(&style, string, objects->painter, &error);
    if (!picture) {
        tiled_fail(object->own, "%s", error->message);
        return;
    }
    const int sheet = tilemap_add_sheet(objects->map, (Sheet){.painted = picture});
    prop->art =
        tiled_tiles_still(objects->tiles, sheet, (Size){picture->width, picture->height}, text);
    prop->box = (Box){(room.width - (float)picture->width) * (float)across / 2,
                      (room.height - (float)picture->height) * (float)down / 2,
                      (float)picture->width, (float)picture->height};
}

bool tiled_object_read(TiledObjects *objects, TiledNode node, Prop *prop)
{
    g_autofree char *path = tiled_path(node, "template");
    const Object object = {node, path ? tiled_load(node.files, path, "template")
                                      : (TiledNode){.files = node.files}};
    if (!tiled_flag(FIELD(&object, "visible"), true))
        return false;
    *prop = (Prop){
        .at = object_place(objects->map, node),
        .angle = fmodf(tiled_pixels(FIELD(&object, "rotation"), 0), 360),
        .opacity = (float)tiled_number(FIELD(&object, "opacity"), 1, 0, 1),
    };
    (tiled_child(FIELD(&object, "text")).json ? read_text : read_tile)(objects, &object, prop);
    return prop->art != TILE_ART_NONE;
}
