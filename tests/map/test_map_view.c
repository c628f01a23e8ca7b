/* Maps on a screen: written cells, scaling, and the chunks behind a moving camera. */
#include "base/clock.h"
#include "base/random.h"
#include "map_rig.h"

#define FRAME_USEC 16667
#define GREEN 0xff208040U
#define SVG(size, body) "<svg xmlns='http://www.w3.org/2000/svg' " size ">" body "</svg>"
#define DIAMOND SVG("width='32' height='16'", "<path d='M16 0 32 8 16 16 0 8Z' fill='#208040'/>")

static const ArtScale scales[] = {
    {1, 1, true},           {0.21F, 0.21F, true}, {0.4167F, 0.4167F, false}, {0.75F, 1.3F, true},
    {1.125F, 1.125F, true}, {1.5F, 1.5F, true},   {2.7F, 2.7F, false},       {3, 3, true},
};

static Clip *open_svg(const char *svg)
{
    g_autoptr(ArtLoader) loader = art_loader_new(1 << 24);
    Clip *clip = clip_open(loader, &(ClipSpec){.source = CLIP_SOURCE_SVG, .svg = svg}, NULL);
    assert_non_null(clip);
    return clip;
}

static TileMap *uniform_map(const Clip *tile, Projection projection, int side)
{
    g_autofree char *row = g_strnfill(side, 'g');
    g_autofree const char **rows = g_new0(const char *, side + 1);
    for (int y = 0; y < side; y++)
        rows[y] = row;
    return tilemap_from_cells(&(TileCells){rows, {['g'] = tile}, {0, 0}, projection}, NULL);
}

/* Random tiles, some flipped; the first two are animated, out of step with each other. */
static TileMap *random_map(const char *orientation, int side)
{
    Random random = {7};
    g_autoptr(GString) csv = g_string_new(NULL);
    for (int i = 0; i < side * side; i++)
        g_string_append_printf(csv, "%u,",
                               random_below(&random, 9) | random_below(&random, 8) << 29);
    g_autofree char *text = g_strdup_printf(
        TMX("orientation='%s' width='%d' height='%d' tilewidth='16' tileheight='16'",
            TILESET("<tile id='0'><animation><frame tileid='2' duration='100'/>"
                    "<frame tileid='3' duration='100'/></animation></tile>"
                    "<tile id='1'><animation><frame tileid='4' duration='170'/>"
                    "<frame tileid='5' duration='60'/></animation></tile>") "<layer><data "
                                                                            "encoding='csv'>%s</"
                                                                            "data></layer>"),
        orientation, side, side, csv->str);
    return map_rig_open(map_rig_write(text));
}

static void test_written_cells_use_tileds_axes(G_GNUC_UNUSED void **state)
{
    g_autoptr(Clip) ground = open_svg(DIAMOND);
    g_autoptr(Clip) post = open_svg(SVG("width='4' height='40'", "<path d='M0 0H4V40H0Z'/>"));
    const TileCells cells = {(const char *[]){".gg", "g.p", NULL},
                             {['g'] = ground, ['p'] = post},
                             {0, 0},
                             PROJECTION_ISOMETRIC};
    g_autoptr(TileMap) map = tilemap_from_cells(&cells, NULL);
    assert_true(tilemap_size(map).width == 80 && tilemap_size(map).height == 40);
    g_autoptr(MapView) view = map_rig_view(map, MAP_RIG_SAME_SIZE);
    g_autoptr(Picture) picture = map_rig_shoot(view, (Rect){0, 0, 80, 40}, 0);
    assert_int_equal(map_rig_pixel(picture, 32, 8), MAP_RIG_BACKGROUND);
    assert_int_equal(map_rig_pixel(picture, 64, 24), GREEN);       /* x runs down to the right */
    assert_int_equal(map_rig_pixel(picture, 16, 16), GREEN);       /* y runs down to the left */
    assert_int_equal(map_rig_pixel(picture, 46, 16), COLOR_BLACK); /* in front of cell (1, 0) */
    assert_int_equal(map_rig_pixel(picture, 45, 16), GREEN);
    assert_int_equal(map_rig_pixel(picture, 49, 39), COLOR_BLACK);
}

static void test_tall_tiles_hang_over_the_edge(G_GNUC_UNUSED void **state)
{
    g_autoptr(Clip) post = open_svg(SVG("width='4' height='40'", "<path d='M0 0H4V40H0Z'/>"));
    const TileCells cells = {
        (const char *[]){"p", NULL}, {['p'] = post}, {8, 8}, PROJECTION_ORTHOGONAL};
    g_autoptr(TileMap) map = tilemap_from_cells(&cells, NULL);
    g_autoptr(MapView) view = map_rig_view(map, MAP_RIG_SAME_SIZE);
    g_autoptr(Picture) picture = map_rig_shoot(view, (Rect){0, -33, 8, 41}, 0);
    for (int y = 0; y < 41; y++)
        assert_int_equal(map_rig_pixel(picture, 0, y), y ? COLOR_BLACK : MAP_RIG_BACKGROUND);
}

static void test_no_seams_at_any_scale(G_GNUC_UNUSED void **state)
{
    g_autoptr(Clip) diamond = open_svg(DIAMOND);
    g_autoptr(Clip) square =
        open_svg(SVG("width='15' height='15'", "<path d='M0 0H15V15H0Z' fill='#208040'/>"));
    g_autoptr(Picture) green = picture_new(150, 140);
    for (int i = 0; i < 150 * 140; i++)
        green->pixels[i] = GREEN;
    for (Projection projection = 0; projection <= PROJECTION_ISOMETRIC; projection++) {
        g_autoptr(TileMap) map = uniform_map(projection ? diamond : square, projection, 100);
        for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
            g_autoptr(MapView) view = map_rig_view(map, scales[i]);
            const Rect middle = {(int)(tilemap_size(map).width * scales[i].x / 2) - 75,
                                 (int)(tilemap_size(map).height * scales[i].y / 2) - 70, 150, 140};
            g_autoptr(Picture) picture = map_rig_shoot(view, middle, 0);
            assert_int_equal(map_rig_count_differences(picture, green, 6), 0);
        }
    }
}

static void test_crisp_enlargement_repeats_pixels(G_GNUC_UNUSED void **state)
{
    g_autoptr(TileMap) map = random_map("isometric", 12);
    g_autoptr(Picture) small = map_rig_shoot_all(map, MAP_RIG_SAME_SIZE, 0);
    g_autoptr(Picture) large = map_rig_shoot_all(map, (ArtScale){3, 2, false}, 0);
    for (int i = 0; i < large->width * large->height; i++)
        assert_int_equal(large->pixels[i],
                         map_rig_pixel(small, i % large->width / 3, i / large->width / 2));
}

/* tiles.png gets redder by 4 a pixel, so a smooth enlargement is one even ramp, across chunks. */
static void test_smooth_enlargement_is_even(G_GNUC_UNUSED void **state)
{
    g_autoptr(TileMap) map =
        map_rig_open(map_rig_write(TMX(GRID, TILESET("") LAYER("", "1,2,3,5,6,7"))));
    g_autoptr(Picture) picture = map_rig_shoot_all(map, (ArtScale){6.5F, 6.5F, true}, 0);
    for (int x = 0; x < picture->width; x++) {
        const double red = 4 * CLAMP((x + 0.5) / 6.5 - 0.5, 0, 47);
        assert_true(fabs((map_rig_pixel(picture, x, 128) >> 16 & 0xff) - red) <= 1);
    }
}

static void test_picture_never_depends_on_the_past(G_GNUC_UNUSED void **state)
{
    Random random = {1};
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        g_autoptr(TileMap) map = random_map(i % 2 ? "isometric" : "orthogonal", 64);
        g_autoptr(MapView) travelled = map_rig_view(map, scales[i]);
        Rect seen = {0, 0, 150, 90};
        int64_t time_usec = 0;
        for (int frame = 1; frame <= 24; frame++) {
            seen.x += (int)random_below(&random, 120) - 45;
            seen.y += (int)random_below(&random, 120) - 45;
            seen.width += frame % 10 == 0 ? 130 : 0;
            time_usec += random_below(&random, 4 * FRAME_USEC);
            g_autoptr(Picture) actual = map_rig_shoot(travelled, seen, time_usec);
            if (frame % 4)
                continue;
            g_autoptr(MapView) fresh = map_rig_view(map, scales[i]);
            g_autoptr(Picture) expected = map_rig_shoot(fresh, seen, time_usec);
            assert_int_equal(map_rig_count_differences(actual, expected, 0), 0);
        }
    }
}

static int64_t emit(MapView *view, Rect seen, int64_t time_usec, DrawList *list)
{
    list->item_count = list->group_count = 0;
    draw_list_begin_group(list, (Rect){0, 0, seen.width, seen.height});
    return map_view_emit(view, -seen.x, -seen.y, time_usec, list);
}

static void test_says_when_it_next_changes(G_GNUC_UNUSED void **state)
{
    g_autoptr(TileMap) map = random_map("orthogonal", 16);
    g_autoptr(MapView) view = map_rig_view(map, MAP_RIG_SAME_SIZE);
    DrawList list;
    draw_list_init(&list);
    const Rect seen = {0, 0, 100, 100};
    assert_int_equal(emit(view, seen, 0, &list), 100000);
    const Image *first = list.items[0].image;
    assert_int_equal(emit(view, seen, 100000, &list), 170000);
    assert_ptr_not_equal(list.items[0].image, first);
    assert_int_equal(emit(view, seen, 230000, &list), 300000);
    assert_ptr_equal(list.items[0].image, first);
    assert_int_equal(emit(view, (Rect){900, 0, 100, 100}, 240000, &list), USEC_NEVER);
    assert_int_equal(list.item_count, 0);
    draw_list_finish(&list);
}

/* After the first frame, baking is spread thin, and nothing that was passed is kept. */
static void test_a_journey_is_even_and_bounded(G_GNUC_UNUSED void **state)
{
    g_autoptr(Clip) diamond = open_svg(DIAMOND);
    g_autoptr(TileMap) map = uniform_map(diamond, PROJECTION_ISOMETRIC, 300);
    g_autoptr(MapView) view = map_rig_view(map, MAP_RIG_SAME_SIZE);
    DrawList list;
    draw_list_init(&list);
    uint64_t baked = 0;
    for (int frame = 0; frame < 400; frame++) {
        const int there_and_back = frame < 300 ? frame : 600 - frame;
        emit(view, (Rect){3000 + 7 * there_and_back, 1500 + 3 * frame, 640, 480},
             frame * FRAME_USEC, &list);
        const MapViewCounts counts = map_view_counts(view);
        if (frame > 0)
            assert_in_range(counts.baked - baked, 0, frame > 20 ? 1 : 2);
        baked = counts.baked;
        assert_in_range(counts.held, list.item_count, 9 * 7);
    }
    assert_true(baked > 200);
    map_view_rest(view);
    assert_int_equal(map_view_counts(view).held, 0);
    draw_list_finish(&list);
}

static void test_animation_is_baked_ahead_and_once(G_GNUC_UNUSED void **state)
{
    g_autoptr(TileMap) map = random_map("orthogonal", 32);
    g_autoptr(MapView) view = map_rig_view(map, MAP_RIG_SAME_SIZE);
    DrawList list;
    draw_list_init(&list);
    uint64_t baked = 0;
    for (int frame = 0; frame < 600; frame++) {
        emit(view, (Rect){0, 0, 512, 512}, frame * FRAME_USEC, &list);
        if (frame > 0) /* Some changes are only two frames apart. */
            assert_in_range(map_view_counts(view).baked - baked, 0, list.item_count * 2 / 3);
        baked = map_view_counts(view).baked;
    }
    assert_int_equal(baked, 2 * 2 * list.item_count);
    draw_list_finish(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_written_cells_use_tileds_axes),
        cmocka_unit_test(test_tall_tiles_hang_over_the_edge),
        cmocka_unit_test(test_no_seams_at_any_scale),
        cmocka_unit_test(test_crisp_enlargement_repeats_pixels),
        cmocka_unit_test(test_smooth_enlargement_is_even),
        cmocka_unit_test(test_picture_never_depends_on_the_past),
        cmocka_unit_test(test_says_when_it_next_changes),
        cmocka_unit_test(test_a_journey_is_even_and_bounded),
        cmocka_unit_test(test_animation_is_baked_ahead_and_once),
    };
    return cmocka_run_group_tests(tests, map_rig_set_up, NULL);
}
