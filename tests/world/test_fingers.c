/* Dragging, pinching, dropping, returning, swiping, and the share that is scratched. */
#include "rig.h"

static const char toys[] =
    "counters = { boxed = 0; binned = 0; missed = 0; };"
    "actors = {"
    " box = { sprite = 'packet'; };"
    " bin = { sprite = 'ring'; hit = { slop = 4; }; };"
    " toy = { sprite = 'block'; states = {"
    "   loose = { motion = 'drag'; on_release = ('add missed 1', 'state back');"
    "             on_drop = { box = 'add boxed 1'; bin = 'add binned 1'; }; };"
    "   back = { motion = 'return'; on_end = 'state loose'; }; }; };"
    "};"
    "scenes = { s = { layers = ("
    " { name = 'first'; actor = 'toy'; at = (100, 100); }, { actor = 'toy'; at = (200, 100); },"
    " { actor = 'box'; at = (500, 500); }, { actor = 'bin'; at = (500, 500); },"
    " { sprite = 'packet'; at = (500, 500); }); }; };";

static void move(Rig *rig, uint32_t finger, float x, float y)
{
    world_finger_move(rig->world, finger, (Point){x, y});
    rig->snapshot = world_snapshot(rig->world);
}

static void lift(Rig *rig, uint32_t finger)
{
    world_finger_up(rig->world, finger);
    rig->snapshot = world_snapshot(rig->world);
}

static void drag(Rig *rig, float x, float y, float to_x, float to_y)
{
    rig_press(rig, 7, x, y);
    move(rig, 7, to_x, to_y);
    lift(rig, 7);
}

/* The first figure of the `index`th view above the layers. */
static Figure held(const Rig *rig, int index)
{
    assert_true(rig->snapshot.scene->layer_count + index < rig->snapshot.view_count);
    return rig_figure(rig, rig->snapshot.scene->layer_count + index, 0);
}

TEST(each_finger_drags_its_own_object_on_top_by_the_spot_that_it_took)
{
    g_autoptr(Rig) rig = rig_new(toys);
    rig_press(rig, 1, 205, 95);
    rig_press(rig, 2, 100, 100);
    rig_press(rig, 3, 900, 900);
    move(rig, 1, 805, 295);
    move(rig, 2, 800, 300);
    move(rig, 3, 800, 300);
    move(rig, 2, 50, 700);
    assert_int_equal(rig->snapshot.view_count, 7);
    assert_int_equal(rig_count(rig, 0) + rig_count(rig, 1), 0);
    assert_at(held(rig, 0), 800, 300);
    assert_at(held(rig, 1), 50, 700);
    lift(rig, 1);
    assert_at(rig_figure(rig, 1, 0), 800, 300);
    assert_int_equal(rig->snapshot.view_count, 6);
}

TEST(a_second_finger_cannot_steal_an_object)
{
    g_autoptr(Rig) rig = rig_new(toys);
    rig_press(rig, 1, 100, 100);
    drag(rig, 102, 102, 500, 500);
    assert_at(held(rig, 0), 100, 100);
    assert_int_equal(rig_counter(rig, "missed") + rig_counter(rig, "boxed"), 0);
}

TEST(a_drop_goes_to_the_topmost_named_actor_under_the_finger)
{
    g_autoptr(Rig) rig = rig_new(toys);
    drag(rig, 100, 100, 510, 500);
    assert_int_equal(rig_counter(rig, "binned"), 1);
    /* Through the ring's hole: a true hit beats a near miss. */
    drag(rig, 200, 100, 498, 500);
    assert_int_equal(rig_counter(rig, "boxed"), 1);
    assert_int_equal(rig_counter(rig, "missed"), 0);
    /* The toy overlaps the box, but the finger is outside it. */
    drag(rig, 519, 500, 535, 500);
    assert_int_equal(rig_counter(rig, "missed"), 1);
    assert_int_equal(rig_counter(rig, "boxed") + rig_counter(rig, "binned"), 2);
}

TEST(a_return_takes_its_duration_and_then_the_world_sleeps)
{
    g_autoptr(Rig) rig = rig_new(toys);
    drag(rig, 100, 100, 1100, 100);
    rig_run_to(rig, 0.15);
    assert_in_range(rig_figure(rig, 0, 0).at.x, 200, 600);
    rig_run_to(rig, 0.299);
    assert_string_equal(rig_figure(rig, 0, 0).state->name, "back");
    rig_run_to(rig, 0.3);
    assert_string_equal(rig_figure(rig, 0, 0).state->name, "loose");
    assert_at(rig_figure(rig, 0, 0), 100, 100);
    assert_true(rig->snapshot.steady_until_usec >= USEC_NEVER);
}

TEST(another_motion_or_scene_takes_the_object_from_its_finger)
{
    g_autoptr(Rig) rig = rig_new(toys);
    rig_press(rig, 1, 100, 100);
    rig_send(rig, "state first back");
    rig_run_to(rig, 1);
    move(rig, 1, 500, 500);
    assert_at(rig_figure(rig, 0, 0), 100, 100);
    rig_press(rig, 2, 200, 100);
    rig_send(rig, "scene s");
    move(rig, 2, 500, 500);
    lift(rig, 1);
    lift(rig, 2);
    assert_at(rig_figure(rig, 1, 0), 200, 100);
    assert_int_equal(rig_counter(rig, "missed") + rig_counter(rig, "boxed"), 0);
}

TEST(a_tap_may_start_the_drag_and_riders_are_lifted_too)
{
    g_autoptr(Rig) rig = rig_new(
        "actors = { tag = { sprite = 'dot'; motion = 'ride'; }; };"
        "scenes = { s = { layers = ({ sprite = 'block'; at = (50, 50); viewport = (100, 0, 400, "
        "400);"
        "  states = { a = { on_tap = ('spawn tag', 'state b'); };"
        "             b = { motion = { type = 'drag'; area = (0, 50, 1000, 0); }; }; }; }); }; };");
    rig_press(rig, 1, 150, 50);
    move(rig, 1, 900, 300);
    assert_int_equal(rig_count(rig, 1), 2);
    assert_at(held(rig, 0), 400, 50);
    assert_string_equal(held(rig, 0).state->name, "b");
}

static const char photo[] =
    "counters = { left = 0; right = 0; up = 0; down = 0; };"
    "scenes = { s = {"
    " on_swipe = { left = 'add left 1'; right = 'add right 1'; up = 'add up 1'; down = 'add down "
    "1'; };"
    " layers = ("
    "  { name = 'photo'; at = (500, 400);"
    "    sprite = { pixels = 'w'; palette = { w = 'white'; }; size = (800, 600); };"
    "    states = { free = { motion = { type = 'drag'; zoom = (1, 4); area = (100, 100, 800, 600); "
    "}; };"
    "               back = { motion = 'return'; duration = 2; }; }; },"
    "  { sprite = 'block'; at = (1500, 100); on_tap = 'emit pressed'; }); }; };";

TEST(two_fingers_pinch_about_their_middle_within_the_zoom)
{
    g_autoptr(Rig) rig = rig_new(photo);
    rig_press(rig, 1, 350, 300);
    rig_press(rig, 2, 450, 300);
    move(rig, 1, 300, 300);
    move(rig, 2, 500, 300);
    assert_near(held(rig, 0).scale, 2);
    assert_at(held(rig, 0), 600, 500);
    move(rig, 2, 1900, 300);
    assert_near(held(rig, 0).scale, 4);
    move(rig, 2, 500, 300);
    lift(rig, 2);
    move(rig, 1, 290, 280);
    assert_at(held(rig, 0), 590, 480);
    lift(rig, 1);

    rig_send(rig, "state photo back");
    rig_run_to(rig, 1);
    assert_true(rig_figure(rig, 0, 0).scale > 1.1 && rig_figure(rig, 0, 0).scale < 1.9);
    rig_run_to(rig, 2);
    assert_near(rig_figure(rig, 0, 0).scale, 1);
    assert_at(rig_figure(rig, 0, 0), 500, 400);
}

static int swipe_count(const Rig *rig)
{
    return (int)(rig_counter(rig, "left") + rig_counter(rig, "right") + rig_counter(rig, "up") +
                 rig_counter(rig, "down"));
}

TEST(a_swipe_goes_by_its_longer_side)
{
    const struct {
        Point way;
        const char *counter;
    } swipes[] = {{{-200, 90}, "left"}, {{90, 0}, "right"}, {{50, -300}, "up"}, {{0, 200}, "down"}};
    g_autoptr(Rig) rig = rig_new(photo);
    drag(rig, 1400, 700, 1470, 700);
    for (size_t i = 0; i < G_N_ELEMENTS(swipes); i++) {
        drag(rig, 1400, 700, 1400 + swipes[i].way.x, 700 + swipes[i].way.y);
        assert_int_equal(rig_counter(rig, swipes[i].counter), 1);
        assert_int_equal(swipe_count(rig), i + 1);
    }
}

TEST(only_a_finger_that_did_nothing_else_swipes)
{
    g_autoptr(Rig) rig = rig_new(photo);
    drag(rig, 1500, 100, 1000, 100);
    rig_press(rig, 1, 1400, 700);
    rig_send(rig, "scene s");
    move(rig, 1, 1000, 700);
    lift(rig, 1);
    assert_int_equal(swipe_count(rig), 0);

    drag(rig, 700, 400, 300, 400);
    assert_int_equal(rig_counter(rig, "left"), 1);

    rig_press(rig, 1, 450, 400);
    drag(rig, 550, 400, 750, 400);
    lift(rig, 1);
    drag(rig, 700, 400, 300, 400);
    assert_int_equal(swipe_count(rig), 1);
}

TEST(whatever_fingers_do_the_area_stays_covered)
{
    g_autoptr(Rig) rig = rig_new(photo);
    Random random = {5};
    float largest = 1;
    for (int i = 0; i < 20000; i++) {
        const uint32_t finger = random_below(&random, i < 15000 ? 4 : 60);
        const uint32_t what = random_below(&random, 8);
        /* On a coarse grid, so that fingers often meet. */
        const float x = 150.0F * (float)random_below(&random, 8);
        const float y = 150.0F * (float)random_below(&random, 6);
        if (what < 2)
            rig_press(rig, finger, x, y);
        else if (what == 2)
            lift(rig, finger);
        else
            move(rig, finger, x, y);
        const Figure figure = rig->snapshot.figures[0];
        assert_true(figure.scale >= 1 && figure.scale <= 4);
        assert_true(fabsf(figure.at.x - 500) <= 400 * (figure.scale - 1) + 0.01);
        assert_true(fabsf(figure.at.y - 400) <= 300 * (figure.scale - 1) + 0.01);
        assert_in_range(rig->snapshot.view_count, 2, 3);
        largest = MAX(largest, figure.scale);
    }
    assert_near(largest, 4);
}

TEST(a_drop_reads_the_values_of_what_it_landed_on)
{
    g_autoptr(Rig) rig = rig_new(
        "actors = { jar = { sprite = 'packet'; }; };"
        "scenes = { s = { layers = ({ actor = 'jar'; at = (300, 100); counters = { worth = 5; }; },"
        "  { actor = 'jar'; at = (500, 100); counters = { worth = 20; }; },"
        "  { actor = 'jar'; at = (500, 100); counters = { worth = 99; }; visible = '{0}'; },"
        "  { sprite = 'block'; at = (100, 100); motion = 'drag';"
        "    on_drop = { jar = 'add total {other.worth}'; }; }); }; };");
    drag(rig, 100, 100, 300, 100);
    drag(rig, 300, 100, 500, 100);
    assert_int_equal(rig_counter(rig, "total"), 25);
}

static Rig *foil_new(const char *pixels, int radius)
{
    g_autofree char *text = g_strdup_printf(
        "scenes = { s = { layers = ({ name = 'foil'; scratch = %d; at = (500, 400);"
        "    sprite = { pixels = '%s'; palette = { w = 'white'; }; size = (600, 400); };"
        "    on_change = ('{scratched == 1}', 'add bare 1'); },"
        "  { sprite = { text = '{foil.scratched:.4}'; }; }); }; };",
        radius, pixels);
    return rig_new(text);
}

static double share_scratched(const Rig *rig)
{
    return g_ascii_strtod(rig_text(rig, 1), NULL);
}

TEST(the_share_scratched_is_the_area_of_the_stroke)
{
    Random random = {2};
    for (int i = 0; i < 40; i++) {
        const int radius = 5 + (int)random_below(&random, 75);
        const Point from = {random_in(&random, (Range){280, 720}),
                            random_in(&random, (Range){280, 520})};
        const Point to = {random_in(&random, (Range){280, 720}),
                          random_in(&random, (Range){280, 520})};
        g_autoptr(Rig) rig = foil_new("w", radius);
        drag(rig, from.x, from.y, to.x, to.y);
        drag(rig, to.x, to.y, from.x, from.y);
        const double area = radius * (G_PI * radius + 2 * point_length(point_subtract(to, from)));
        assert_near(share_scratched(rig), area / (600 * 400));
    }
}

TEST(clear_pixels_need_no_scratching_and_a_finger_may_come_from_outside)
{
    g_autoptr(Rig) rig = foil_new("w..", 60);
    drag(rig, 700, 0, 700, 900);
    assert_near(share_scratched(rig), 0);
    drag(rig, 250, 0, 250, 900);
    assert_near(share_scratched(rig), 0.55);
    rig_run_to(rig, 0.02);
    assert_int_equal(rig_counter(rig, "bare"), 0);
    drag(rig, 360, 0, 360, 900);
    rig_run_to(rig, 0.12);
    assert_int_equal(rig_counter(rig, "bare"), 1);
}

TEST(scratching_past_the_limit_is_counted_and_a_new_scene_has_room_again)
{
    g_autoptr(Rig) rig = rig_new("scenes = { s = { layers = ({ sprite = 'block'; scratch = 5;"
                                 "  count = 260; area = (100, 100, 20, 20); }); }; };");
    for (int round = 1; round <= 2; round++) {
        rig_tap(rig, 110, 110);
        assert_int_equal(world_status(rig->world).dropped, 4 * round);
        rig_send(rig, "scene s");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_finger_drags_its_own_object_on_top_by_the_spot_that_it_took),
        cmocka_unit_test(a_second_finger_cannot_steal_an_object),
        cmocka_unit_test(a_drop_goes_to_the_topmost_named_actor_under_the_finger),
        cmocka_unit_test(a_return_takes_its_duration_and_then_the_world_sleeps),
        cmocka_unit_test(another_motion_or_scene_takes_the_object_from_its_finger),
        cmocka_unit_test(a_tap_may_start_the_drag_and_riders_are_lifted_too),
        cmocka_unit_test(two_fingers_pinch_about_their_middle_within_the_zoom),
        cmocka_unit_test(a_swipe_goes_by_its_longer_side),
        cmocka_unit_test(only_a_finger_that_did_nothing_else_swipes),
        cmocka_unit_test(whatever_fingers_do_the_area_stays_covered),
        cmocka_unit_test(a_drop_reads_the_values_of_what_it_landed_on),
        cmocka_unit_test(the_share_scratched_is_the_area_of_the_stroke),
        cmocka_unit_test(clear_pixels_need_no_scratching_and_a_finger_may_come_from_outside),
        cmocka_unit_test(scratching_past_the_limit_is_counted_and_a_new_scene_has_room_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
