/* Scratching, from the finger to the pixels, through `diorama render`. */
#include "../shows/take.h"

#include "base/random.h"
#include "render/image.h"

#define FOIL 0xff0000
#define BENEATH 0x0000ff

static const char *card(const char *settings, const char *keys)
{
    g_autofree char *text = g_strdup_printf(
        "stage = { size = (400, 300); }; %s counters = { taps = 0; };"
        "scenes = { s = { background = 'blue'; on_swipe = { right = 'add taps 100'; }; layers = ("
        " { sprite = { pixels = 'b'; palette = { b = 'blue'; }; size = 20; }; on_tap = 'add taps "
        "1'; },"
        " { name = 'foil'; scratch = 20; %s"
        "   sprite = { pixels = 'r'; palette = { r = 'red'; }; size = (301, 201); }; },"
        " { sprite = { pixels = 'b'; palette = { b = 'blue'; }; size = 20; }; at = (15, 15);"
        "   on_tap = 'add taps 10'; }); }; };",
        settings, keys);
    return scratch_write("card.conf", g_strdelimit(text, "'", '"'));
}

static float distance_to_stroke(Point point, Point from, Point to)
{
    float least = INFINITY;
    for (int i = 0; i <= 100; i++)
        least = MIN(least,
                    point_length(point_subtract(point, point_between(from, to, (float)i / 100))));
    return least;
}

/* The pixel that shows a place on the stage, on a screen of twice its size. */
static uint32_t pixel_at(const Take *take, int quarter_turns, int x, int y)
{
    const Size size = take_picture_size(take);
    const int turned[][2] = {{2 * x, 2 * y},
                             {size.width - 1 - 2 * y, 2 * x},
                             {size.width - 1 - 2 * x, size.height - 1 - 2 * y},
                             {2 * y, size.height - 1 - 2 * x}};
    return take_pixel(take, turned[quarter_turns][0], turned[quarter_turns][1]);
}

TEST(any_stroke_takes_just_what_is_within_its_radius_on_any_screen)
{
    Random random = {3};
    for (int turn = 0; turn < 8; turn++) {
        /* The second four are drawn whole, and not as tiles. */
        g_autofree char *settings = g_strdup_printf("display = { rotate = %d; };", turn % 4 * 90);
        const char *const show = card(settings, turn < 4 ? "" : "animate = { angle = 180; };");
        const Point from = {random_in(&random, (Range){40, 150}),
                            random_in(&random, (Range){40, 280})};
        const Point to = {random_in(&random, (Range){250, 390}),
                          random_in(&random, (Range){40, 280})};
        const Take *take = take_film(show, "--size %s --drag 0.1,%g,%g,%g,%g,%g --at 1",
                                     turn % 2 ? "600x800" : "800x600", from.x, from.y, to.x, to.y,
                                     turn % 3 ? 0.01 : 0.5);
        for (int y = 53; y < 248; y += 3) {
            for (int x = 53; x < 348; x += 3) {
                const float distance = distance_to_stroke((Point){(float)x, (float)y}, from, to);
                if (fabsf(distance - 20) > 2)
                    assert_int_equal(pixel_at(take, turn % 4, x, y),
                                     distance < 20 ? BENEATH : FOIL);
            }
        }
    }
}

TEST(the_foil_takes_taps_and_a_finger_on_a_button_does_not_rub)
{
    const Take *take =
        take_film(card("", ""), "--size 400x300 --drag 0.1,200,150,390,150,0.2 "
                                "--tap 0.5,200,150 --drag 0.6,15,15,100,200,0.2 --at 1");
    assert_int_equal(take_counter(take, "taps"), 10);
    assert_int_equal(take_pixel(take, 300, 150), BENEATH);
    assert_int_equal(take_pixel(take, 100, 200), FOIL);
}

TEST(holes_move_with_the_object_and_a_new_scene_has_none)
{
    const char *const show =
        card("", "states = { a = { }; b = { scratch = (); animate = { dx = 30; }; }; };");
    const char *const play =
        "--size 400x300 --tap 0.1,100,100 --send '0.2,state foil b' --tap 0.3,200,200";
    const Take *take = take_film(show, "%s --at 1", play);
    assert_int_equal(take_pixel(take, 130, 100), BENEATH);
    assert_int_equal(take_pixel(take, 100, 100), FOIL);
    assert_int_equal(take_pixel(take, 200, 200), FOIL);
    take = take_film(show, "%s --send '0.5,scene s' --at 1", play);
    assert_int_equal(take_pixel(take, 100, 100), FOIL);
}

TEST(boxes_parts_and_tiny_pictures_are_scratched_alike)
{
    static const char *const looks[] = {
        "sprite = { box = 'red'; size = (1600, 1200); };",
        "sprite = { pixels = ('rrrr', 'rrrr', 'rrrr'); palette = { r = 'red'; }; size = (1600, "
        "1200); };",
        "parts = ({ sprite = { box = 'red'; size = (800, 1200); }; at = (-400, 0); },"
        "         { sprite = { box = 'red'; size = (800, 1200); anchor = (0, 0); }; at = (0, "
        "-600); });",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(looks); i++) {
        g_autofree char *text = g_strdup_printf(
            "stage = { size = (1600, 1200); smooth = false; };"
            "scenes = { s = { background = 'blue'; layers = ({ scratch = 50; %s }); }; };",
            looks[i]);
        const Take *take = take_film(scratch_write("looks.conf", g_strdelimit(text, "'", '"')),
                                     "--size 1600x1200 --drag 0.1,700,300,1000,300,0.01 --at 1");
        const Rect hole = take_find_color(take, BENEATH);
        assert_close(hole.x, 650, 2);
        assert_close(hole.y, 250, 2);
        assert_close(hole.width, 400, 3);
        assert_close(hole.height, 100, 3);
    }
}

TEST(any_part_of_a_baked_picture_can_be_cut_out_again)
{
    Random random = {1};
    for (int i = 0; i < 200; i++) {
        const Rotation rotation = (Rotation)(i % 4);
        g_autoptr(Picture) picture = picture_new(37, 23);
        for (int dots = i % 9; dots > 0; dots--)
            picture->pixels[random_below(&random, 37 * 23)] =
                0xff000000 | random_below(&random, 999);
        g_autoptr(Image) image = image_bake(picture_copy(picture), rotation);
        const Rect part = {(int)random_below(&random, 15), (int)random_below(&random, 10), 23, 14};
        g_autoptr(Picture) cut = image_cut(image, part, rotation);
        for (int y = 0; y < part.height; y++)
            assert_memory_equal(picture_at(cut, 0, y), picture_at(picture, part.x, part.y + y),
                                part.width * sizeof(uint32_t));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_stroke_takes_just_what_is_within_its_radius_on_any_screen),
        cmocka_unit_test(the_foil_takes_taps_and_a_finger_on_a_button_does_not_rub),
        cmocka_unit_test(holes_move_with_the_object_and_a_new_scene_has_none),
        cmocka_unit_test(boxes_parts_and_tiny_pictures_are_scratched_alike),
        cmocka_unit_test(any_part_of_a_baked_picture_can_be_cut_out_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
