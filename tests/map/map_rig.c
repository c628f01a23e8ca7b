#include "map_rig.h"

#include <unistd.h>

#include "render/renderer.h"

#define ART_BUDGET_BYTES (256 << 20)

Color map_rig_color(int x, int y)
{
    return COLOR_BLACK | (Color)(x * 4) << 16 | (Color)(y * 6 + 20) << 8 |
           (Color)(x / 16 * 50 + y / 16 * 30);
}

static Color tree_color(int x, int y)
{
    if (x < 4 && y < 8)
        return COLOR_CLEAR;
    return x == 11 ? 0x80004000 : map_rig_color(63 - x, y);
}

static Color diamond_color(int x, int y)
{
    const bool inside = abs(x % 32 * 2 - 31) + 2 * abs(y * 2 - 15) < 32;
    return inside ? map_rig_color(x, y) : COLOR_CLEAR;
}

static bool write_picture(const char *name, int width, int height, Color (*color)(int x, int y))
{
    g_autoptr(Picture) picture = picture_new(width, height);
    for (int i = 0; i < width * height; i++)
        picture->pixels[i] = color(i % width, i / width);
    return picture_save_png(picture, scratch_path(name), NULL);
}

int map_rig_set_up(G_GNUC_UNUSED void **state)
{
    return !(write_picture("tiles.png", 64, 32, map_rig_color) &&
             write_picture("spaced.png", 37, 37, map_rig_color) &&
             write_picture("tree.png", 12, 40, tree_color) &&
             write_picture("diamond.png", 64, 16, diamond_color));
}

const char *map_rig_write(const char *text)
{
    unlink(scratch_path("map"));
    return scratch_write("map", text);
}

TileMap *map_rig_try_open(const char *path, GError **error)
{
    g_autoptr(ArtLoader) loader = art_loader_new(ART_BUDGET_BYTES);
    return tilemap_open(loader, path, error);
}

TileMap *map_rig_open(const char *path)
{
    g_autoptr(GError) error = NULL;
    TileMap *map = map_rig_try_open(path, &error);
    if (!map)
        fail_msg("%s", error->message);
    return map;
}

MapView *map_rig_view(const TileMap *map, ArtScale scale)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ArtPainter) painter = art_painter_new(scale);
    MapView *view = map_view_new(map, painter, ROTATION_0, &error);
    if (!view)
        fail_msg("%s", error->message);
    return view;
}

Picture *map_rig_shoot(MapView *view, Rect seen, int64_t time_usec)
{
    DrawList list;
    draw_list_init(&list);
    list.stage = (Rect){0, 0, seen.width, seen.height};
    list.background = MAP_RIG_BACKGROUND;
    draw_list_begin_group(&list, list.stage);
    map_view_emit(view, -seen.x, -seen.y, time_usec, &list);
    g_autoptr(Renderer) renderer = renderer_new((Panel){{seen.width, seen.height}, ROTATION_0}, 1);
    renderer_plan(renderer, &list);
    Picture *picture = renderer_capture(renderer);
    draw_list_finish(&list);
    return picture;
}

Picture *map_rig_shoot_all(const TileMap *map, ArtScale scale, int64_t time_usec)
{
    g_autoptr(MapView) view = map_rig_view(map, scale);
    const Extent size = tilemap_size(map);
    const Rect all = {0, 0, (int)lroundf(size.width * scale.x),
                      (int)lroundf(size.height * scale.y)};
    return map_rig_shoot(view, all, time_usec);
}

int map_rig_count_differences(const Picture *a, const Picture *b, int tolerance)
{
    assert_int_equal(a->width, b->width);
    assert_int_equal(a->height, b->height);
    int count = 0;
    for (int i = 0; i < a->width * a->height; i++) {
        int most = 0;
        for (int shift = 0; a->pixels[i] != b->pixels[i] && shift < 24; shift += 8)
            most = MAX(most, abs((int)(a->pixels[i] >> shift & 0xff) -
                                 (int)(b->pixels[i] >> shift & 0xff)));
        count += most > tolerance;
    }
    return count;
}
