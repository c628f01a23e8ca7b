/* Red-packet rain, and the tap rule. */
#include "rig.h"

#define SCENE(keys) "stage = { size = (800, 600); }; scenes = { s = { " keys " }; };"
#define LAYERS(layers) SCENE("layers = (" layers ");")
#define RAIN(keys) LAYERS("{ type = 'rain'; sprite = 'packet'; " keys " }")

TEST(packets_fall_from_above_under_gravity)
{
    g_autoptr(Rig) rig = rig_new(RAIN("rate = 0.1; speed = 50; gravity = 200;"));
    const float x = rig_figure(rig, 0, 0).at.x;
    assert_in_range(x, 30, 770);
    for (int tick = 0; tick <= 20; tick++) {
        const double t = tick * 0.1;
        rig_run_to(rig, t);
        assert_at(rig_figure(rig, 0, 0), x, -40 + 50 * t + 200 * t * t / 2);
    }
}

TEST(a_fountain_shoots_up_falls_back_and_only_then_is_gone)
{
    g_autoptr(Rig) rig = rig_new(RAIN("from = 'bottom'; rate = 0.1; speed = 1000; gravity = 500;"
                                      "on_gone = 'add missed 1';"));
    assert_near(rig_figure(rig, 0, 0).at.y, 640);
    rig_run_to(rig, 2);
    assert_near(rig_figure(rig, 0, 0).at.y, -360);
    rig_run_to(rig, 3.99);
    assert_int_equal(rig_counter(rig, "missed"), 0);
    rig_run_to(rig, 4.02);
    assert_int_equal(rig_counter(rig, "missed"), 1);
    assert_int_equal(rig_count(rig, 0), 0);
}

TEST(the_rate_and_the_cap_hold)
{
    g_autoptr(Rig) rig = rig_new(RAIN("rate = 20; count = 30; speed = 1; gravity = 0;"));
    rig_run_to(rig, 0.99);
    assert_int_equal(rig_count(rig, 0), 20);
    rig_run_to(rig, 5);
    assert_int_equal(rig_count(rig, 0), 30);
}

TEST(a_filled_rain_looks_as_it_will_later)
{
    g_autoptr(Rig) rig = rig_new(RAIN("rate = 20; filled = true; speed = 100; gravity = 0;"));
    for (int second = 0; second < 10; second++) {
        rig_run_to(rig, second);
        assert_in_range(rig_count(rig, 0), 135, 137);
        assert_true(rig_figure(rig, 0, 0).at.y > 630);
        assert_true(rig_figure(rig, 0, rig_count(rig, 0) - 1).at.y < -30);
    }
}

TEST(actors_come_by_their_weights)
{
    g_autoptr(Rig) rig =
        rig_new("actors = { gift = { sprite = 'dot'; on_enter = 'add gifts 1'; };"
                "           bomb = { sprite = 'dot'; on_enter = 'add bombs 1'; }; };" LAYERS(
                    "{ type = 'rain'; rate = 100; actor = (('gift', 9), ('bomb', 1)); }"));
    rig_run_to(rig, 49.999);
    assert_int_equal(rig_counter(rig, "gifts") + rig_counter(rig, "bombs"), 5000);
    assert_in_range(rig_counter(rig, "bombs"), 420, 580);
}

TEST(placed_actors_are_dealt_in_exact_proportion)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        g_autoptr(Rig) rig = rig_new_seeded(
            "actors = { turtle = { on_enter = 'add turtles 1'; }; fish = { sprite = 'dot'; }; "
            "};" LAYERS("{ count = 8; actor = (('turtle', 1), ('fish', 3)); }"),
            seed);
        assert_int_equal(rig_counter(rig, "turtles"), 2);
    }
}

TEST(a_single_placed_object_may_be_a_rare_one)
{
    g_autoptr(Rig) rig =
        rig_new("actors = { rare = { on_enter = 'add rares 1'; }; usual = { sprite = 'dot'; }; };"
                "scenes = { s = { duration = 1; layers = ("
                "{ actor = (('rare', 1), ('usual', 199)); }); }; };");
    rig_run_to(rig, 20000);
    assert_in_range(rig_counter(rig, "rares"), 60, 140);
}

TEST(a_round_reports_each_second_each_hit_and_its_end)
{
    g_autoptr(Rig) rig = rig_new(SCENE("duration = 3; on_end = (); layers = ("
                                       "{ sprite = 'packet'; on_tap = 'remove'; },"
                                       "{ sprite = { text = '{time_left}'; }; });"));
    assert_string_equal(rig_text(rig, 1), "3");
    rig_run_to(rig, 1.5);
    assert_string_equal(rig_text(rig, 1), "2");
    rig_tap(rig, 400, 300);
    rig_run_to(rig, 10);
    assert_string_equal(rig_text(rig, 1), "0");

    static const Event expected[] = {
        {.kind = EVENT_SCENE},
        {.kind = EVENT_SECOND, .time_usec = 1000000, .value = 2},
        {.kind = EVENT_TAP, .time_usec = 1500000, .id = 1},
        {.kind = EVENT_SECOND, .time_usec = 2000000, .value = 1},
        {.kind = EVENT_SECOND, .time_usec = 3000000},
        {.kind = EVENT_END, .time_usec = 3000000},
    };
    assert_int_equal(rig->events->len, G_N_ELEMENTS(expected));
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        const Event event = g_array_index(rig->events, Event, i);
        assert_int_equal(event.kind, expected[i].kind);
        assert_int_equal(event.time_usec, expected[i].time_usec);
        assert_int_equal(event.value, expected[i].value);
        assert_int_equal(event.id, expected[i].id);
    }
}

#define PILE                                                                                       \
    "actors = { plus = { sprite = { pixels = 'y'; palette = { y = 'gold'; }; size = (40, 40); };"  \
    "  motion = { type = 'fall'; gravity = (720, -720); };"                                        \
    "  animate = { scale = ((0, 1), (0.666667, 0)); }; on_end = 'remove'; }; };" LAYERS(           \
        "{ sprite = 'packet'; count = 3; area = (370, 260, 60, 80);"                               \
        "  on_tap = ('add score 1', 'spawn plus', 'remove'); }")

TEST(a_tap_takes_only_the_newest_and_a_plus_one_flies_off)
{
    g_autoptr(Rig) rig = rig_new(PILE);
    rig_tap(rig, 390, 290);
    assert_int_equal(rig_counter(rig, "score"), 1);
    assert_int_equal(rig_count(rig, 0), 3);
    assert_int_equal(rig_figure(rig, 0, 1).id, 2);
    assert_at(rig_figure(rig, 0, 2), 400, 300);
    rig_run_to(rig, 0.5);
    assert_at(rig_figure(rig, 0, 2), 490, 210);
    assert_near(rig_figure(rig, 0, 2).scale, 0.25);
    rig_run_to(rig, 0.667);
    assert_int_equal(rig_count(rig, 0), 2);
}

TEST(the_plus_one_shields_nothing_and_cannot_be_tapped)
{
    g_autoptr(Rig) rig = rig_new(PILE);
    for (int i = 0; i < 5; i++)
        rig_tap(rig, 400, 300);
    assert_int_equal(rig_counter(rig, "score"), 3);
    assert_int_equal(rig_count(rig, 0), 3);
}

TEST(dead_objects_are_recycled)
{
    g_autoptr(Rig) rig = rig_new(RAIN("rate = 10; speed = 700; gravity = 0;"));
    rig_run_to(rig, 1800);
    assert_true(rig_figure(rig, 0, 0).id > 17000);
    for (int i = 0; i < rig_count(rig, 0); i++)
        assert_in_range(rig_figure(rig, 0, i).slot, 0, 11);
}

static bool hits(const char *keys, float x, float y)
{
    g_autofree char *text =
        g_strdup_printf(LAYERS("{ at = (100, 100); on_tap = 'add hits 1'; %s }"), keys);
    g_autoptr(Rig) rig = rig_new(text);
    rig_tap(rig, x, y);
    return rig_counter(rig, "hits");
}

TEST(hit_shapes_follow_the_picture)
{
    assert_true(hits("sprite = 'ring';", 88, 100));
    assert_false(hits("sprite = 'ring';", 100, 100));
    assert_false(hits("sprite = 'ring';", 84, 100));
    assert_true(hits("sprite = 'ring'; hit = { slop = 8; };", 100, 100));
    assert_true(hits("sprite = 'ring'; hit = { shape = 'box'; };", 100, 100));
    assert_false(hits("sprite = 'ring'; hit = { shape = 'none'; };", 88, 100));
    assert_true(hits("sprite = 'ring'; hit = { shape = 'circle'; radius = 50; };", 135, 135));
    assert_false(hits("sprite = 'ring'; hit = { shape = 'circle'; radius = 50; };", 136, 136));
    assert_true(hits("sprite = 'packet'; animate = { angle = 90; };", 138, 100));
    assert_false(hits("sprite = 'packet'; animate = { angle = 90; };", 100, 138));
    assert_true(hits("sprite = 'packet'; animate = { scale = 2; };", 158, 178));
    assert_false(hits("sprite = 'packet'; viewport = (0, 0, 110, 600);", 115, 100));
}

TEST(a_higher_layer_wins_even_by_slop_but_in_one_layer_a_true_hit_does)
{
    g_autoptr(Rig) rig =
        rig_new("actors = { far = { sprite = 'block'; animate = { dx = 25; }; hit = { slop = 30; };"
                "                   on_tap = 'add far 1'; }; };" SCENE(
                    "on_tap = 'add missed 1'; layers = ("
                    "{ sprite = 'packet'; at = (100, 100); on_tap = 'add low 1'; },"
                    "{ sprite = 'block'; at = (100, 100); on_enter = 'spawn far'; on_tap = 'add "
                    "near 1'; });"));
    rig_tap(rig, 105, 100);
    assert_int_equal(rig_counter(rig, "near"), 1);
    rig_tap(rig, 125, 125);
    assert_int_equal(rig_counter(rig, "far"), 1);
    rig_tap(rig, 75, 100);
    assert_int_equal(rig_counter(rig, "low"), 1);
    assert_int_equal(rig_counter(rig, "missed"), 0);
    rig_tap(rig, 700, 100);
    assert_int_equal(rig_counter(rig, "missed"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packets_fall_from_above_under_gravity),
        cmocka_unit_test(a_fountain_shoots_up_falls_back_and_only_then_is_gone),
        cmocka_unit_test(the_rate_and_the_cap_hold),
        cmocka_unit_test(a_filled_rain_looks_as_it_will_later),
        cmocka_unit_test(actors_come_by_their_weights),
        cmocka_unit_test(placed_actors_are_dealt_in_exact_proportion),
        cmocka_unit_test(a_single_placed_object_may_be_a_rare_one),
        cmocka_unit_test(a_round_reports_each_second_each_hit_and_its_end),
        cmocka_unit_test(a_tap_takes_only_the_newest_and_a_plus_one_flies_off),
        cmocka_unit_test(the_plus_one_shields_nothing_and_cannot_be_tapped),
        cmocka_unit_test(dead_objects_are_recycled),
        cmocka_unit_test(hit_shapes_follow_the_picture),
        cmocka_unit_test(a_higher_layer_wins_even_by_slop_but_in_one_layer_a_true_hit_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
