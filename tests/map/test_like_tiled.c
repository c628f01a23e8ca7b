/* Compares whole maps with what Tiled's own tmxrasterizer makes of them. */
#include <gdk-pixbuf/gdk-pixbuf.h>

#include "map_rig.h"

/* Qt and pixman round a blend differently. */
#define TOLERANCE 4

#define CELLS "1,2,3,5,6,8"
#define TREES(attributes, body)                                                                    \
    "<tileset firstgid='20' name='trees' tilewidth='12' tileheight='40' " attributes ">" body      \
    "<tile id='0'><image source='tree.png'/></tile>"                                               \
    "<tile id='7'><image source='spaced.png'/></tile></tileset>"
#define DIAMONDS                                                                                   \
    "<tileset firstgid='1' name='d' tilewidth='32' tileheight='16'><image source='diamond.png'/>"  \
    "</tileset>"
#define ISOMETRIC "orientation='isometric' width='3' height='2' tilewidth='32' tileheight='16' "
#define ROOMY "orientation='orthogonal' width='12' height='10' tilewidth='16' tileheight='16' "
#define OVERLAPPING(order)                                                                         \
    TMX(GRID "renderorder='" order "'", TREES("", "") LAYER("", "27,20,27,20,27,27"))
#define CHUNKS                                                                                     \
    "<layer name='far' width='3' height='2'><data encoding='csv'>"                                 \
    "<chunk x='-18' y='-2' width='2' height='2'>1,2,2,1</chunk>"                                   \
    "<chunk x='16' y='0' width='2' height='2'>2,0,1,20</chunk></data></layer>"

typedef struct {
    const char *name;
    const char *text; /* NULL for a sample */
    int unlike;       /* pixels allowed to differ, along the edges of what is turned or stretched */
} Case;

static const Case cases[] = {
    {"plain.tmx", TMX(GRID, TILESET("") LAYER("", CELLS)), 0},
    {"flips.tmx",
     TMX(GRID,
         TILESET("") LAYER("", "2147483649,1073741826,536870915,2684354565,1610612742,3758096392")),
     0},
    {"tall flips.tmx",
     TMX(GRID, TREES("", "<tileoffset x='3' y='-2'/>")
                   LAYER("", "536870932,0,2147483668,2684354580,0,1073741844")),
     0},
    {"margin and spacing.tmx",
     TMX(GRID, "<tileset firstgid='1' name='s' tilewidth='16' tileheight='16' margin='2' "
               "spacing='1'><image source='spaced.png'/></tileset>" LAYER("", "1,2,3,4,0,1")),
     0},
    {"colour key.tmx",
     TMX(GRID, "<tileset firstgid='1' name='s' tilewidth='16' tileheight='16'>"
               "<image source='tiles.png' trans='081a00'/></tileset>" LAYER("", "1,1,1,1,1,1")),
     0},
    {"right-up.tmx", OVERLAPPING("right-up"), 0},
    {"left-down.tmx", OVERLAPPING("left-down"), 0},
    {"left-up.tmx", OVERLAPPING("left-up"), 0},
    {"groups.tmx",
     TMX(GRID, TILESET("") LAYER("", CELLS) "<group offsetx='5' offsety='-7' opacity='0.8' "
                                            "tintcolor='#80ff80'>" LAYER(
                                                "offsetx='-9' opacity='0.5' "
                                                "tintcolor='#ff8040'",
                                                "8,0,7,0,4,0") "</group><group "
                                                               "visible='0'>" LAYER("offsety='"
                                                                                    "3'",
                                                                                    "1,1,1,1,1,"
                                                                                    "1") "</"
                                                                                         "group"
                                                                                         ">"),
     0},
    /* Releases of tmxrasterizer differ on the room for an image that is offset or overhangs. */
    {"image layer.tmx",
     TMX(ROOMY, "<imagelayer><image source='tiles.png'/></imagelayer><imagelayer/>"
                "<imagelayer opacity='0.7'><image source='spaced.png'/></imagelayer>"),
     0},
    {"objects.tmx",
     TMX(ROOMY, TILESET("") TREES(
                    "objectalignment='center'",
                    "<tileoffset x='3' y='-2'/>") "<objectgroup><object id='1' gid='1' x='120' "
                                                  "y='40'/><object id='2' gid='2147483650' x='125' "
                                                  "y='35'/>"
                                                  "<object id='3' gid='20' x='30' y='128'/><object "
                                                  "id='4' gid='3' x='9' y='30' visible='0'/>"
                                                  "<object id='5' gid='27' x='128' y='120' "
                                                  "rotation='90'/></objectgroup>"
                                                  "<objectgroup draworder='index'><object id='6' "
                                                  "gid='1' x='60' y='40'/>"
                                                  "<object id='7' gid='6' x='65' "
                                                  "y='35'/></objectgroup>"),
     80},
    {"turned and stretched.tmx",
     TMX(ROOMY,
         TILESET("") "<objectgroup><object id='1' gid='1' x='5' y='70' width='64' height='40'/>"
                     "<object id='2' gid='1073741826' x='100' y='120' width='48' height='48' "
                     "rotation='30'/></objectgroup>"),
     600},
    {"isometric.tmx",
     TMX(ISOMETRIC, DIAMONDS TREES("", "") LAYER("", "1,2,1,2,1,2")
                        LAYER("", "20,27,0,20,20,27") "<objectgroup><object id='1' gid='20' "
                                                      "x='40' y='24'/></objectgroup>"
                                                      "<imagelayer><image "
                                                      "source='tree.png'/></imagelayer>"),
     0},
    {"infinite.tmx",
     TMX(GRID "infinite='1'", TILESET("") TREES("", "") CHUNKS
         "<objectgroup><object id='1' gid='20' x='-40' y='24'/></objectgroup>"),
     0},
    /* tmxrasterizer 1.8 shifts such a map sideways by its nominal height, so that is 0 here. */
    {"infinite isometric.tmx",
     TMX("orientation='isometric' width='3' height='0' tilewidth='32' tileheight='16' infinite='1'",
         DIAMONDS TREES("", "") CHUNKS
         "<objectgroup><object id='1' gid='20' x='-40' y='24'/></objectgroup>"),
     0},
    {"maps/1bit-fantasy/sample_fantasy.tmx", NULL, 0},
    /* Tiled also draws two marker points in the city. */
    {"maps/city/example-city-zlib.tmx", NULL, 1500},
    {"maps/city/example-city.json", NULL, 1500},
    {"maps/desert/desert.tmj", NULL, 0},
    {"maps/iso-grass-json/isometric-grass-and-water.json", NULL, 0},
    {"maps/iso-grass-tmx/isometric_grass_and_water.tmx", NULL, 0},
    {"maps/platformer-level/tiled_maps/level_1.json", NULL, 0},
};

static Picture *rasterize(const char *path)
{
    g_autofree char *program = g_find_program_in_path("tmxrasterizer");
    if (!program)
        return NULL;
    const char *output = scratch_path("tiled.png");
    const Outcome outcome = run_program(
        (const char *[]){"env", "QT_QPA_PLATFORM=offscreen", program, path, output, NULL});
    if (outcome.status != 0)
        fail_msg("%s", outcome.err);
    g_autoptr(GdkPixbuf) pixbuf = gdk_pixbuf_new_from_file(output, NULL);
    assert_true(gdk_pixbuf_get_has_alpha(pixbuf));
    Picture *picture = picture_new(gdk_pixbuf_get_width(pixbuf), gdk_pixbuf_get_height(pixbuf));
    const guint8 *rgba = gdk_pixbuf_read_pixels(pixbuf);
    for (int i = 0; i < picture->width * picture->height; i++, rgba += 4) {
        Color color = 0xff;
        for (int channel = 0; channel < 3; channel++) {
            const unsigned behind = MAP_RIG_BACKGROUND >> (16 - 8 * channel) & 0xff;
            color = color << 8 | (rgba[channel] * rgba[3] + behind * (255 - rgba[3]) + 127) / 255;
        }
        picture->pixels[i] = color;
    }
    return picture;
}

static void test_case(void **state)
{
    const Case *test = *state;
    const char *path = test->text ? scratch_write(test->name, test->text) : sample_path(test->name);
    g_autoptr(Picture) expected = rasterize(path);
    if (!expected) {
        skip();
        return;
    }
    g_autoptr(TileMap) map = map_rig_open(path);
    g_autoptr(Picture) actual = map_rig_shoot_all(map, MAP_RIG_SAME_SIZE, 0);
    assert_in_range(map_rig_count_differences(actual, expected, TOLERANCE), 0, test->unlike);
}

int main(void)
{
    struct CMUnitTest tests[G_N_ELEMENTS(cases)];
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        tests[i] = (struct CMUnitTest){cases[i].name, test_case, NULL, NULL, (void *)&cases[i]};
    return cmocka_run_group_tests(tests, map_rig_set_up, NULL);
}
