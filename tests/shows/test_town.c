/* The isometric town at its original size: projection, camera and what scrolling costs. */
#include "take.h"

#include "cli/command.h"
#include "map/map_canvas.h"

#define POND 0x2060e0
#define FIGURE 0xe02020
#define VIEW_PIXELS (640 * 480)

/* The linker sends the library's calls through this counter. */
static int64_t ground_pixels_baked;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
typeof(map_canvas_draw) __real_map_canvas_draw, __wrap_map_canvas_draw;

Picture *__wrap_map_canvas_draw(const MapCanvas *canvas, Rect area, int64_t time_usec,
                                GArray *animated)
{
    __atomic_add_fetch(&ground_pixels_baked, (int64_t)area.width * area.height, __ATOMIC_RELAXED);
    return __real_map_canvas_draw(canvas, area, time_usec, animated);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

typedef struct {
    int side;                  /* in cells */
    int pond_column, pond_row; /* the one cell that is not grass */
    const char *detail;
} Town;

/* The figure starts in the middle of the map and walks down and to the right. */
static const char *build(Town town)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int row = 0; row < town.side; row++) {
        g_autofree char *letters = g_strnfill(town.side, 'g');
        if (row == town.pond_row)
            letters[town.pond_column] = 'p';
        g_string_append_printf(rows, "%s\"%s\"", row ? ",\n" : "", letters);
    }
    return take_extend_original(
        "town",
        "stage = { detail = \"%s\"; };"
        "scenes = { town = { layers = ("
        "  { type = \"map\"; name = \"ground\"; projection = \"isometric\"; cell = (32, 16);"
        "    tiles = { g = \"grass\"; p = \"pond\"; }; cells = (%s);"
        "    camera = { follow = \"walker\"; }; },"
        "  { name = \"walker\"; world = \"ground\"; actor = \"figure\"; at = (%d, %d); },"
        "  { sprite = \"cloud\"; at = (60, 30); detail = \"high\"; }); }; };",
        town.detail ?: "high", rows->str, town.side * 16, town.side * 8);
}

static Point middle_of(Rect rect)
{
    return (Point){(float)rect.x + (float)rect.width / 2, (float)rect.y + (float)rect.height / 2};
}

static void cells_are_projected_to_diamonds(void **state G_GNUC_UNUSED)
{
    /* On a grid whose y runs up the rows, measured from the cell just below the figure. */
    static const Point grid[] = {{96, 0}, {0, -96}, {-160, 0}, {-128, 64}, {192, 128}};
    for (size_t i = 0; i < G_N_ELEMENTS(grid); i++) {
        const float x = grid[i].x, y = grid[i].y;
        const Town town = {100, 50 + (int)x / 32, 50 - (int)y / 32, NULL};
        const Take *take = take_film(build(town), "--at 0");
        const Rect pond = take_find_color(take, POND);
        assert_close(middle_of(pond).x, 320 + (x + y) / 2, 0.6);
        assert_close(middle_of(pond).y, 240 + 8 + (x - y) / 4, 0.6);
        /* The tips of a diamond cover less than a pixel. */
        assert_in_range(pond.width, 28, 32);
        assert_in_range(pond.height, 14, 16);
        assert_in_range(take_count_pixels(take, POND), 200, 32 * 16 / 2);
    }
}

static void the_camera_keeps_the_figure_in_the_middle(void **state G_GNUC_UNUSED)
{
    const char *show = build((Town){.side = 200, .pond_column = 110, .pond_row = 96});
    const Take *before = take_film(show, "--at 1"), *after = take_film(show, "--at 6");
    assert_int_equal(take_picture_size(after).width, 640);
    assert_int_equal(take_picture_size(after).height, 480);
    const Rect figure = take_find_color(after, FIGURE);
    assert_in_range(figure.width, 30, 32);
    assert_in_range(figure.height, 31, 32);
    assert_close(middle_of(figure).x, 320, 1);
    assert_close(middle_of(figure).y, 240, 1);
    assert_int_equal(take_find_color(before, POND).x - take_find_color(after, POND).x, 5 * 60);
    assert_int_equal(take_find_color(before, POND).y - take_find_color(after, POND).y, 5 * 30);
}

static void low_detail_leaves_out_only_the_trimmings(void **state G_GNUC_UNUSED)
{
    const Rect change = take_find_change(take_film(build((Town){.side = 100}), "--at 1"),
                                         take_film(build((Town){100, .detail = "low"}), "--at 1"));
    assert_memory_equal(&change, (&(Rect){40, 20, 40, 20}), sizeof change);
}

typedef struct {
    int64_t ground_pixels; /* all that were ever baked, which bounds what is kept */
    int most_items;
} Cost;

static Cost cost_of_a_walk(int side)
{
    ground_pixels_baked = 0;
    g_autoptr(Player) player =
        command_rehearse(build((Town){.side = side}), &(PlayOptions){.threads = 1}, NULL);
    assert_non_null(player);
    Cost cost = {0};
    for (int frame = 0; frame < 300; frame++) {
        const int64_t now_usec = (int64_t)frame * G_USEC_PER_SEC / 60;
        player_prepare(player, now_usec);
        cost.most_items = MAX(cost.most_items, player_draw_list(player)->item_count);
    }
    cost.ground_pixels = ground_pixels_baked;
    return cost;
}

static void the_ground_is_drawn_ahead_and_copied(void **state G_GNUC_UNUSED)
{
    const Cost cost = cost_of_a_walk(128);
    /* 300 frames bake a few screens of ground, and each copies chunks, not its 1,200 cells. */
    assert_in_range(cost.ground_pixels, VIEW_PIXELS, 10 * VIEW_PIXELS);
    assert_in_range(cost.most_items, 3, 100);
}

static void what_is_off_screen_costs_no_drawing_or_pixels(void **state G_GNUC_UNUSED)
{
    const Cost small = cost_of_a_walk(128), vast = cost_of_a_walk(1024);
    assert_in_range(vast.ground_pixels, VIEW_PIXELS, small.ground_pixels * 5 / 4);
    assert_in_range(vast.most_items, 3, small.most_items * 5 / 4);
}

static void plays_the_same_at_any_rate(void **state G_GNUC_UNUSED)
{
    take_assert_same_at_any_rate(build((Town){.side = 100}), "--at 5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_are_projected_to_diamonds),
        cmocka_unit_test(the_camera_keeps_the_figure_in_the_middle),
        cmocka_unit_test(low_detail_leaves_out_only_the_trimmings),
        cmocka_unit_test(the_ground_is_drawn_ahead_and_copied),
        cmocka_unit_test(what_is_off_screen_costs_no_drawing_or_pixels),
        cmocka_unit_test(plays_the_same_at_any_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
