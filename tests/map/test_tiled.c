/* Reading Tiled's files: each way to say one thing, the newer features, and what is refused. */
#include <zlib.h>
#include <zstd.h>

#include "map_rig.h"

#define JSON(tileset, layer)                                                                       \
    "{\"type\":\"map\",\"orientation\":\"orthogonal\",\"width\":3,\"height\":2.0,\n"               \
    "\"tilewidth\":16,\"tileheight\":16,\"tilesets\":[" tileset "],\n"                             \
    "\"layers\":[{\"type\":\"tilelayer\",\"name\":\"ground\",\"width\":3,\"height\":2," layer      \
    "}]}"
#define JSON_TILESET "{\"firstgid\":1,\"image\":\"tiles.png\",\"tilewidth\":16,\"tileheight\":16}"
#define JSON_CELLS "\"data\" : [1, 2, 3,\r\n 0, 6, 8]"
#define CELLS LAYER("", "1,2,3,\n0,6,8\n")
#define ENCODED(compression, data)                                                                 \
    TMX(GRID, TILESET("") "<layer name='ground' width='3' height='2'><data encoding='base64' "     \
                          "compression='" compression "'>\n " data "\n</data></layer>")

static const uint32_t plain_gids[] = {1, 2, 3, 0, 6, 8};

static Picture *shoot(const char *text, int64_t time_usec)
{
    g_autoptr(TileMap) map = map_rig_open(map_rig_write(text));
    return map_rig_shoot_all(map, MAP_RIG_SAME_SIZE, time_usec);
}

static void assert_plain(const char *text)
{
    g_autoptr(Picture) picture = shoot(text, 0);
    assert_int_equal(picture->width, 48);
    assert_int_equal(picture->height, 32);
    for (int y = 0; y < 32; y++) {
        for (int x = 0; x < 48; x++) {
            const int id = (int)plain_gids[y / 16 * 3 + x / 16] - 1;
            assert_int_equal(map_rig_pixel(picture, x, y),
                             id < 0 ? MAP_RIG_BACKGROUND
                                    : map_rig_color(id % 4 * 16 + x % 16, id / 4 * 16 + y % 16));
        }
    }
}

static void assert_refused(const char *text, const char *message)
{
    g_autoptr(GError) error = NULL;
    assert_null(map_rig_try_open(map_rig_write(text), &error));
    assert_contains(error->message, message);
}

static void test_every_way_to_write_a_map(G_GNUC_UNUSED void **state)
{
    scratch_write("sets/json.tsx", "\xef\xbb\xbf{\"image\":\"..\\\\tiles.png\",\"tilewidth\":16,"
                                   "\"tileheight\":16}");
    scratch_write("sets/xml.json", "<tileset tilewidth='16' tileheight='16'>"
                                   "<image source='../tiles.png'/></tileset>");
    static const char *const texts[] = {
        TMX(GRID, TILESET("") CELLS),
        "\xef\xbb\xbf" TMX(GRID,
                           "<!-- a note -->\r\n" TILESET("") LAYER("", "1, 2, 3\r\n0,6.0,8,")),
        TMX(GRID, TILESET("") "<layer><data><tile gid='1'/><tile gid='2'/><tile gid='3'/><tile/>"
                              "<tile gid='6'/><tile gid='8'/></data></layer>"),
        ENCODED("", "AQAAAAIAAAADAAAAAAAAAAYAAAAIAAAA"),
        ENCODED("zlib", "eJxjZGBgYAJiZgYIYANiDiAGAADYABU="),
        ENCODED("GZIP", "H4sIAAAAAAACA2NkYGBgAmJmBghgA2IOIAYAEUw5whgAAAA="),
        ENCODED("zstd", "KLUv/SAYwQAAAQAAAAIAAAADAAAAAAAAAAYAAAAIAAAA"),
        JSON(JSON_TILESET, JSON_CELLS),
        TMX(GRID, "<tileset firstgid='1' source='sets/json.tsx'/>" CELLS),
        JSON("{\"firstgid\":1,\"source\":\"sets/xml.json\"}", JSON_CELLS),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_plain(texts[i]);
}

static void test_what_is_never_drawn_may_be_missing(G_GNUC_UNUSED void **state)
{
    assert_plain(
        TMX(GRID, TILESET("") "<tileset firstgid='20' source='gone.tsx'/>"
                              "<tileset firstgid='40'><tile id='0'><image "
                              "source='gone.png'/></tile></tileset>" CELLS LAYER(
                                  "visible='0' parallaxx='2'",
                                  "20,40,0,0,0,0") "<objectgroup parallaxx='2'><object x='1' y='1' "
                                                   "width='9' height='9'/></objectgroup>"));
}

static void test_animated_tiles(G_GNUC_UNUSED void **state)
{
    static const char *const texts[] = {
        TMX(GRID, TILESET("<tile id='0'><animation><frame tileid='1' duration='100'/>"
                          "<frame tileid='2' duration='50'/></animation></tile>") CELLS),
        JSON("{\"firstgid\":1,\"image\":\"tiles.png\",\"tilewidth\":16,\"tileheight\":16,\"tiles\":"
             "{\"0\":{\"animation\":[{\"tileid\":1,\"duration\":100},{\"tileid\":2,\"duration\":50}"
             "]}}}",
             JSON_CELLS),
    };
    static const struct {
        int64_t time_usec;
        int tile;
    } moments[] = {{0, 1}, {99999, 1}, {100000, 2}, {150000, 1}, {INT64_C(6000000120000), 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(moments); j++) {
            g_autoptr(Picture) picture = shoot(texts[i], moments[j].time_usec);
            assert_int_equal(map_rig_pixel(picture, 0, 0), map_rig_color(moments[j].tile * 16, 0));
        }
    }
}

static void test_part_of_an_image_as_a_tile(G_GNUC_UNUSED void **state)
{
    g_autoptr(Picture) picture =
        shoot(TMX(GRID, "<tileset firstgid='1'><tile id='0' x='5' y='7' width='10' height='12'>"
                        "<image source='tiles.png'/></tile></tileset>" LAYER("", "1,0,0,0,0,0")),
              0);
    assert_int_equal(map_rig_pixel(picture, 0, 3), MAP_RIG_BACKGROUND);
    assert_int_equal(map_rig_pixel(picture, 0, 4), map_rig_color(5, 7));
    assert_int_equal(map_rig_pixel(picture, 9, 15), map_rig_color(14, 18));
    assert_int_equal(map_rig_pixel(picture, 10, 15), MAP_RIG_BACKGROUND);
}

static void test_tiles_fitted_to_the_grid(G_GNUC_UNUSED void **state)
{
    g_autoptr(Picture) picture = shoot(
        TMX(GRID,
            "<tileset firstgid='1' tilerendersize='grid' fillmode='preserve-aspect-fit'>"
            "<tile id='0'><image source='tiles.png'/></tile></tileset>" LAYER("", "1,0,0,0,0,0")),
        0);
    for (int y = 0; y < 20; y++) {
        for (int x = 0; x < 20; x++)
            assert_int_equal(map_rig_pixel(picture, x, y) != MAP_RIG_BACKGROUND,
                             x < 16 && y >= 4 && y < 12);
    }
}

static void test_repeated_image(G_GNUC_UNUSED void **state)
{
    g_autoptr(Picture) picture =
        shoot(TMX("width='30' height='4' tilewidth='16' tileheight='16'",
                  "<imagelayer offsetx='10' repeatx='1'><image source='tiles.png'/></imagelayer>"),
              0);
    for (int x = 0; x < picture->width; x++) {
        assert_int_equal(map_rig_pixel(picture, x, 31), map_rig_color((x + 54) % 64, 31));
        assert_int_equal(map_rig_pixel(picture, x, 32), MAP_RIG_BACKGROUND);
    }
}

static void test_text_object(G_GNUC_UNUSED void **state)
{
    g_autoptr(Picture) picture = shoot(
        TMX("width='10' height='10' tilewidth='16' tileheight='16'",
            "<objectgroup><object x='10' y='10' width='140' height='140'><text pixelsize='30' "
            "bold='1' "
            "color='#00ff00' halign='right' valign='bottom'>H&amp;</text></object></objectgroup>"),
        0);
    Rect ink = {0};
    for (int i = 0; i < 160 * 160; i++) {
        if (picture->pixels[i] == 0xff00ff00)
            ink = rect_union(ink, (Rect){i % 160, i / 160, 1, 1});
    }
    assert_in_range(ink.height, 18, 26);
    assert_in_range(ink.x + ink.width, 144, 151);
    assert_in_range(ink.y + ink.height, 136, 148);
}

static void test_object_templates(G_GNUC_UNUSED void **state)
{
    scratch_write("sets/trees.tsx",
                  "<tileset><tile id='3'><image source='../tree.png'/></tile></tileset>");
    scratch_write("sets/tree.tx", "<template><tileset firstgid='1' source='trees.tsx'/>"
                                  "<object gid='4' width='12' height='20'/></template>");
    g_autoptr(Picture) actual =
        shoot(TMX(GRID, TILESET("") "<objectgroup>"
                                    "<object template='sets/tree.tx' x='2' y='30'/>"
                                    "<object template='sets/tree.tx' gid='4' width='16' x='20' "
                                    "y='30'/></objectgroup>"),
              0);
    g_autoptr(Picture) expected = shoot(
        TMX(GRID,
            TILESET("") "<tileset firstgid='9' source='sets/trees.tsx'/><objectgroup>"
                        "<object gid='12' width='12' height='20' x='2' y='30'/>"
                        "<object gid='4' width='16' height='20' x='20' y='30'/></objectgroup>"),
        0);
    assert_int_not_equal(map_rig_pixel(actual, 8, 20), MAP_RIG_BACKGROUND);
    assert_int_equal(map_rig_count_differences(actual, expected, 0), 0);
}

static void test_background_colour(G_GNUC_UNUSED void **state)
{
    g_autoptr(TileMap) map = map_rig_open(map_rig_write(TMX(GRID "backgroundcolor='#8291e9'", "")));
    assert_int_equal(tilemap_background(map), 0xff8291e9);
}

static void test_refusals_name_the_cause(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"", "map: is empty"},
        {"1,2,3", "neither of Tiled's formats"},
        {"{\n\"width\": 3,\n oops", "map:3: is not valid JSON"},
        {"<map>\n<layer>\n</map>", "map:3: "},
        {"<tileset/>", "this is a tileset file, where a Tiled map is needed"},
        {"{\"frames\":[]}", "needs a width"},
        {TMX("orientation='hexagonal'", ""), "map:2: orientation \"hexagonal\" is not supported"},
        {TMX("orientation='staggered'", ""), "\"staggered\" is not supported"},
        {TMX(GRID, TILESET("") LAYER("parallaxx='0.5'", "1,1,1,1,1,1")),
         "map:4: \"ground\": parallax"},
        {TMX(GRID, TILESET("") LAYER("mode='multiply'", "1,1,1,1,1,1")), "blend mode \"multiply\""},
        {TMX(GRID, TILESET("") LAYER("opacity='half'", "1,1,1,1,1,1")), "opacity is \"half\""},
        {TMX(GRID, TILESET("") LAYER("tintcolor='red'", "1,1,1,1,1,1")), "tintcolor is \"red\""},
        {TMX(GRID, TILESET("") LAYER("", "1,1,1,1,1")), "exactly 6 tile numbers"},
        {TMX(GRID, TILESET("") LAYER("", "1,1,1,1,1,1,1")), "exactly 6 tile numbers"},
        {JSON(JSON_TILESET, "\"data\":[1,2,3,4,5,-6]"), "\"ground\": the layer's data is damaged"},
        {TMX(GRID, TILESET("") LAYER("", "1,1,1,1,1,9")),
         "uses tile 8, but the tileset's image holds 8"},
        {TMX(GRID, CELLS), "tile number 1 is in none"},
        {ENCODED("lzma", "AAAA"), "compression \"lzma\" is not supported"},
        {TMX(GRID, "<tileset firstgid='1' source='gone.tsx'/>" CELLS), "gone.tsx: No such file"},
        {TMX(GRID, "<tileset firstgid='1' source='map'/>" CELLS),
         "where a Tiled tileset is needed"},
        {TMX(GRID, "<imagelayer><image source='gone.png'/></imagelayer>"),
         "gone.png: No such file"},
        {TMX(GRID, "<imagelayer><image format='png'><data>AA<tile/></data></image></imagelayer>"),
         "embedded image is not supported"},
        {TMX(GRID, "<objectgroup><object><text underline='1'>a</text></object></objectgroup>"),
         "underline"},
        {TMX("width='99999' height='99999' tilewidth='16' tileheight='16'", "<layer/>"),
         "limit of 33554432 cells"},
        {TMX("width='99999' height='1' tilewidth='999' tileheight='16'", ""), "4194304 a side"},
        {TMX(GRID, TILESET("<tileoffset x='9000'/>") "<tileset firstgid='6' tilewidth='16' "
                                                     "tileheight='16'><image "
                                                     "source='tiles.png'/></tileset>" CELLS),
         "limit of 256 cells"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static void assert_many_refused(const char *start, const char *part, int count, const char *message)
{
    g_autoptr(GString) text = g_string_new(start);
    for (int i = 0; i < count; i++)
        g_string_append(text, part);
    assert_refused(text->str, message);
}

static void test_bombs_are_refused(G_GNUC_UNUSED void **state)
{
    assert_many_refused("<map>", "<group>", 1000, "nested too deeply");
    assert_many_refused("{\"layers\":", "[", 1000, "too deep");
    assert_many_refused("{\"layers\":[", "{},", 400000, "limit of 200000 elements");

    const size_t size = 4 << 20;
    g_autofree guchar *zeros = g_malloc0(size);
    guchar packed[1 << 15];
    uLongf zlib_size = sizeof(packed);
    assert_int_equal(compress(packed, &zlib_size, zeros, size), Z_OK);
    g_autofree char *zlib = g_base64_encode(packed, zlib_size);
    g_autofree char *zlib_map = g_strdup_printf(ENCODED("zlib", "%s"), zlib);
    assert_refused(zlib_map, "exactly 6 tile numbers");
    g_autofree char *zstd =
        g_base64_encode(packed, ZSTD_compress(packed, sizeof(packed), zeros, size, 1));
    g_autofree char *zstd_map = g_strdup_printf(ENCODED("zstd", "%s"), zstd);
    assert_refused(zstd_map, "exactly 6 tile numbers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_way_to_write_a_map),
        cmocka_unit_test(test_what_is_never_drawn_may_be_missing),
        cmocka_unit_test(test_animated_tiles),
        cmocka_unit_test(test_part_of_an_image_as_a_tile),
        cmocka_unit_test(test_tiles_fitted_to_the_grid),
        cmocka_unit_test(test_repeated_image),
        cmocka_unit_test(test_text_object),
        cmocka_unit_test(test_object_templates),
        cmocka_unit_test(test_background_colour),
        cmocka_unit_test(test_refusals_name_the_cause),
        cmocka_unit_test(test_bombs_are_refused),
    };
    return cmocka_run_group_tests(tests, map_rig_set_up, NULL);
}
