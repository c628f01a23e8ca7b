#include "show/read_map.h"

#include "show/settle_room.h"
#include "show/values.h"

bool read_tiles(Loader *loader, const Node *node, const Key *key, void *field)
{
    const Clip **tiles = field;
    bool valid = true;
    if (node->type != NODE_GROUP)
        return loader_expected(loader, node, "a group of letters, like { g = \"grass.png\"; }");
    for (int i = 0; i < node->count; i++) {
        const Node *member = node_single(&node->items[i]);
        const int letter = read_letter(loader, member);
        SpriteUse use = {0};
        if (!letter || !read_sprite(loader, member, key, &use))
            valid = false;
        else if (!(tiles[letter] = use.sprite->clip))
            valid = loader_fail(loader, member->origin,
                                "the tile \"%s\" must be a picture, not text or a QR code or video",
                                member->key);
    }
    return valid;
}

static const Key route_key_list[] = {
    {"points", read_points, FIELD(Camera, path)},
    {"speed", read_float, FIELD(Camera, speed), 0, LIMIT_DISTANCE},
    {"repeat", read_bool, FIELD(Camera, path.repeat)},
};

/* Its points, or a group as for a motion. */
static bool read_route(Loader *loader, const Node *node, const Key *key, void *field)
{
    static const KeyTable route_keys = {.what = "a camera's path", KEYS(route_key_list)};
    Camera *camera = field;
    if (node->type != NODE_GROUP)
        return read_points(loader, node, key, &camera->path);
    return keys_read(loader, node, &route_keys, camera) &&
           keys_require(loader, node, &route_keys, "points", "((0, 0), (100, 50))");
}

static const Key camera_key_list[] = {
    {"at", read_point, FIELD(CameraSpec, camera.at), ANY_DISTANCE, .unit = "map pixels",
     .otherwise = "the map's centre", .objectless = true, OR_FORMULA,
     ABOUT(POINT, "What is at the centre of the view, until something moves it")},
    {"follow", read_name_node, FIELD(CameraSpec, follow), .refers = "layer",
     ABOUT(NAME, "Follows that layer's oldest object")},
    {"drag", read_bool, FIELD(CameraSpec, drag), .initial = "false",
     ABOUT(BOOLEAN, "A finger drags the map")},
    {"path", read_route, FIELD(CameraSpec, camera), .many = AS_LIST, .unit = "map pixels",
     .objectless = true, OR_FORMULA, ABOUT(POINT, "Travels through them")},
    {"speed", read_float, FIELD(CameraSpec, camera.speed), 0, LIMIT_DISTANCE, .initial = PATH_SPEED,
     .unit = "px a second", .objectless = true, OR_FORMULA, ABOUT(NUMBER, "Along the path")},
    {"repeat", read_bool, FIELD(CameraSpec, camera.path.repeat), .initial = "true",
     ABOUT(BOOLEAN, "Goes from the path's last point to its first, and round again")},
};

const KeyTable camera_keys = {.name = "camera", .what = "a camera", KEYS(camera_key_list)};

bool read_camera(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    CameraSpec *spec = field;
    Camera *camera = &spec->camera;
    keys_set_defaults(loader, &camera_keys, ANY_VARIANT, spec);
    if (!keys_read(loader, node, &camera_keys, spec))
        return false;
    const bool has_path = camera->path.point_count > 0;
    if ((spec->follow != NULL) + has_path + spec->drag > 1)
        return loader_fail(
            loader, node->origin,
            "a camera moves in one way; keep one of \"follow\", \"path\" and \"drag\"");
    spec->at_given = node_get(node, "at") != NULL;
    path_settle(&camera->path);
    camera->type = spec->follow ? CAMERA_FOLLOW
                   : has_path   ? CAMERA_PATH
                   : spec->drag ? CAMERA_DRAG
                                : CAMERA_FIXED;
    return true;
}

/* Refuses the keys that only objects have, and those of `cells` beside a `file`. */
static bool check_map_keys(Loader *loader, const LayerSpec *spec)
{
    bool valid = true;
    for (int i = 0; i < spec->node->count; i++) {
        const Node *node = &spec->node->items[i];
        g_autofree char *key = g_ascii_strdown(node->key, -1);
        if (g_str_equal(key, "actor") || keys_find(&actor_keys, key) || keys_find(&state_keys, key))
            valid = loader_fail(loader, node->origin,
                                "a map has no objects for \"%s\"; name the map, and write this on "
                                "another layer with world = \"that name\";",
                                node->key);
        else if (spec->file && g_strv_contains(WORDS("cells", "tiles", "cell", "projection"), key))
            valid =
                loader_fail(loader, node->origin,
                            "a map has either \"file\" or \"%s\", not both; remove one", node->key);
    }
    return valid;
}

static const TileMap *keep_map(Loader *loader, TileMap *map, const GError *error, const Node *where)
{
    if (!map)
        loader_fail(loader, where->origin, "%s", error->message);
    return arena_adopt(loader->keep, map, (GDestroyNotify)tilemap_free);
}

static const TileMap *open_file(Loader *loader, const LayerSpec *spec)
{
    g_autoptr(GError) error = NULL;
    void *known;
    if (g_hash_table_lookup_extended(loader->maps_by_path, spec->file, NULL, &known))
        return known;
    TileMap *map = tilemap_open(loader->art, spec->file, &error);
    g_hash_table_insert(loader->maps_by_path, (char *)spec->file, map);
    return keep_map(loader, map, error, node_get(spec->node, "file"));
}

static const TileMap *open_cells(Loader *loader, const LayerSpec *spec)
{
    g_autoptr(GError) error = NULL;
    const Node *cells = node_get(spec->node, "cells");
    if (!cells) {
        loader_fail(loader, spec->node->origin,
                    "a map needs \"file\" (from Tiled), or \"cells\" with \"tiles\"");
        return NULL;
    }
    if (!check_letters(loader, cells, node_get(spec->node, "tiles"), "tiles"))
        return NULL;
    TileMap *map = tilemap_from_cells(&spec->cells, &error);
    return keep_map(loader, map, error, cells);
}

void map_open(Loader *loader, const LayerSpec *spec, Layer *layer)
{
    layer->camera = spec->camera.camera;
    settle_room_add_path(loader, &layer->camera.path, layer->origin);
    layer->map_index = loader->show.map_count++;
    if (!check_map_keys(loader, spec) || (!spec->valid && !spec->file))
        return;
    layer->map = spec->file ? open_file(loader, spec) : open_cells(loader, spec);
    if (layer->map && !spec->camera.at_given) {
        const Extent size = tilemap_size(layer->map);
        layer->camera.at = (Point){size.width / 2, size.height / 2};
    }
}
