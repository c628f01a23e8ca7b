/* Opens the input as a Tiled map, and bakes some of it. */
#include <unistd.h>

#include "../map/map_rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *set_up(void)
{
    map_rig_set_up(NULL);
    scratch_write("set.tsx",
                  "<tileset tilewidth='8' tileheight='8'><image source='tiles.png'/></tileset>");
    scratch_write("tree.tx",
                  "<template><tileset firstgid='1' source='set.tsx'/><object gid='4'/></template>");
    return scratch_path("map");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const ArtScale scales[] = {{1, 1, true}, {1.7F, 0.4F, true}, {2.5F, 2.5F, false}};
    static const char *path;
    static DrawList list;
    if (!path) {
        path = set_up();
        draw_list_init(&list);
    }
    unlink(path);
    g_file_set_contents_full(path, size ? (const char *)data : "", (gssize)size,
                             G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(TileMap) map = map_rig_try_open(path, &error);
    g_assert_true(!map != !error);
    if (!map)
        return 0;
    g_autoptr(ArtPainter) painter = art_painter_new(scales[size % G_N_ELEMENTS(scales)]);
    g_autoptr(MapView) view = map_view_new(map, painter, (Rotation)(size % 4), NULL);
    for (int frame = 0; view && frame < 2; frame++) {
        list.item_count = list.group_count = 0;
        draw_list_begin_group(&list, (Rect){0, 0, 40, 30});
        map_view_emit(view, -frame * 9, 0, frame * 20000, &list);
    }
    return 0;
}
