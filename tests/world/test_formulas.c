/* Formulas in a running world: where they may stand, when they are worked out, and what sleeps. */
#include <string.h>

#include "rig.h"

#include "../show/show_support.h"
#include "../shows/take.h"

#define SCENE(keys, layers) "scenes = { s = { " keys " layers = (" layers "); }; };"
/* The rig turns ' into ", so a formula's own quotes are written as \x27. */
#define Q(text) "\\x27" text "\\x27"

static double steady_seconds(const Rig *rig)
{
    return usec_to_seconds(rig->snapshot.steady_until_usec);
}

TEST(counters_hold_decimals_and_texts)
{
    g_autoptr(Rig) rig = rig_new("counters = { total = 0.5; who = ''; };" SCENE(
        "", "{ sprite = { text = '{who}: {total:.2} {len(who)}'; }; }"));
    rig_send(rig, "add total 1.25");
    rig_send(rig, "set who {who & 'A'}");
    rig_send(rig, "if {total > 1 and who == 'A'} if total < 2 set who {who & total * 4}");
    assert_string_equal(rig_text(rig, 0), "A7: 1.75 2");
    rig_send(rig, "set who '{total}'");
    assert_string_equal(rig_text(rig, 0), "{total}: 1.75 7");
}

TEST(an_objects_own_counter_comes_first_and_is_its_own)
{
    g_autoptr(Rig) rig = rig_new(
        "counters = { n = 100; x = 7; }; actors = { a = { counters = { n = 1; }; hp = '{n + 2}';"
        "sprite = { text = '{n} {hp} {x} {y}'; size = (20, 20); }; on_tap = 'add n 1'; }; };" SCENE(
            "", "{ name = 'one'; actor = 'a'; at = (50, 50); }, { actor = 'a'; at = (90, 60); },"
                "{ sprite = { text = '{n} {one.n} {one.x} {count(one)}'; }; }"));
    rig_tap(rig, 50, 50);
    assert_string_equal(rig_text(rig, 0), "2 3 7 50");
    assert_string_equal(rig_text(rig, 1), "1 3 7 60");
    assert_string_equal(rig_text(rig, 2), "100 2 50 1");
}

TEST(what_is_not_visible_is_not_tapped_and_does_not_collide)
{
    g_autoptr(Rig) rig =
        rig_new("counters = { on = 0; taps = 0; worth = 0; }; actors = { a = { sprite = 'block';"
                "counters = { value = 5; }; visible = '{on}'; on_tap = 'add taps 1'; }; };" SCENE(
                    "", "{ sprite = 'block'; on_collide = { a = 'add worth {other.value}'; }; },"
                        "{ actor = 'a'; }"));
    rig_run_to(rig, 1);
    rig_tap(rig, 960, 540);
    assert_int_equal(rig_count(rig, 1) + rig_counter(rig, "taps") + rig_counter(rig, "worth"), 0);
    rig_send(rig, "set on 1");
    rig_run_to(rig, 2);
    rig_tap(rig, 960, 540);
    assert_int_equal(rig_counter(rig, "taps"), 1);
    assert_int_equal(rig_counter(rig, "worth"), 5);
}

TEST(on_change_runs_each_time_its_test_becomes_true)
{
    g_autoptr(Rig) rig = rig_new("counters = { n = 9; runs = 0; first = 0; };" SCENE(
        "on_enter = 'set n 0'; on_tap = ('set n 5', 'set n 0');"
        "on_change = (('{n > 2}', 'add runs 1'), ('{n == 0}', 'add first 1'));",
        "{ on_change = ('{runs == 2}', 'state done'); states = { a = { }; done = { }; }; }"));
    assert_int_equal(rig_counter(rig, "first"), 1);
    rig_tap(rig, 1, 1);
    assert_int_equal(rig_counter(rig, "runs"), 0);
    rig_send(rig, "set n 3");
    rig_send(rig, "set n 4");
    assert_int_equal(rig_counter(rig, "runs"), 1);
    rig_send(rig, "set n 1");
    rig_send(rig, "set n 3");
    assert_string_equal(rig_figure(rig, 0, 0).state->name, "done");
    assert_int_equal(world_status(rig->world).dropped, 0);
}

TEST(tests_that_chase_each_other_are_stopped)
{
    g_autoptr(Rig) rig = rig_new("counters = { n = 0; };" SCENE(
        "on_change = (('{n == 1}', 'set n 2'), ('{n == 0}', 'set n 1'), ('{n == 2}', 'set n 0'));",
        ""));
    assert_true(world_status(rig->world).dropped > 0);
}

TEST(logic_sees_time_and_places_on_the_step_at_any_frame_rate)
{
    static const char text[] = "counters = { t = 0; place = 0; far = 0; };" SCENE(
        "on_change = (('{elapsed / 3 >= 0.5}', 'set t {elapsed * 1000}'),"
        "('{car.x > 150}', 'set far {round(elapsed * 120)}'));",
        "{ name = 'car'; at = (0, 0); animate = { dx = ((0, 0), (10, 1000)); };"
        "on_change = ('{x >= 100.4}', 'set place {round(x * 10)}'); }");
    for (int fps = 1; fps < 200; fps += 47) {
        g_autoptr(Rig) rig = rig_new(text);
        for (int frame = 1; frame <= 2 * fps; frame++)
            rig_run_to(rig, (double)frame / fps);
        assert_int_equal(rig_counter(rig, "t"), 1500);
        assert_int_equal(rig_counter(rig, "place"), 1008);
        assert_int_equal(rig_counter(rig, "far"), 181);
    }
}

TEST(a_still_scene_sleeps_and_a_clock_wakes_once_a_minute)
{
    g_autoptr(Rig) still = rig_new("counters = { n = 1; };" SCENE(
        "on_change = ('{n > 5 or elapsed < 0}', 'emit no');",
        "{ sprite = { text = '{n * 2}'; }; visible = '{n}'; animate = { dx = '{n + x}'; };"
        "on_change = ('{x < 0}', 'remove'); }"));
    rig_run_to(still, 1);
    rig_run_to(still, 2);
    assert_true(still->snapshot.steady_until_usec >= USEC_NEVER);

    g_autoptr(Rig) clock = rig_new(SCENE("", "{ sprite = { text = '{now:%H:%M}'; }; }"));
    world_set_clock(clock->world, (9 * 3600 + 4 * 60 + 50) * USEC_PER_SEC);
    rig_run_to(clock, 1);
    assert_string_equal(rig_text(clock, 0), "09:04");
    assert_near(steady_seconds(clock), 10);
    rig_run_to(clock, 10);
    assert_string_equal(rig_text(clock, 0), "09:05");
    assert_near(steady_seconds(clock), 70);
}

TEST(a_bare_value_is_live_and_a_tracks_is_fixed_as_its_state_begins)
{
    g_autoptr(Rig) rig = rig_new("counters = { n = 10; };" SCENE(
        "",
        "{ sprite = 'block'; at = ('{n * 2}', '{height}'); on_tap = 'state default';"
        "animate = { angle = '{n}'; alpha = '{n}'; tint = '{if(n > 10, " Q("red") ", " Q(
            "#00f") ")}'; dx = ((0, 0), ('{n / 5}', '{100 - x}')); }; on_end = 'emit over'; }"));
    assert_int_equal(rig_figure(rig, 0, 0).tint, 0xff0000ff);
    rig_send(rig, "set n 20");
    rig_run_to(rig, 1);
    assert_at(rig_figure(rig, 0, 0), 60, 20);
    assert_near(rig_figure(rig, 0, 0).angle, 20);
    assert_near(rig_figure(rig, 0, 0).alpha, 1);
    assert_int_equal(rig_figure(rig, 0, 0).tint, 0xffff0000);
    rig_run_to(rig, 2);
    assert_int_equal(rig_event_count(rig, EVENT_EMIT), 1);
}

TEST(any_number_of_a_scene_a_layer_or_a_state_may_be_a_formula)
{
    g_autoptr(Rig) rig = rig_new(
        "counters = { n = 2; ticks = 0; }; scenes = { s = { duration = '{n * 2}'; idle = '{99}';"
        "background = '#{n}{n}{n}'; cues = (('{n}', 'emit b'), (1, 'emit a'));"
        "every = ('{n / 2}', 'add ticks 1'); layers = ({ count = '{n + 1}'; },"
        "{ viewport = (0, 0, '{n * 100}', 100); every = ('{n}', 'add ticks 10'); },"
        "{ motion = { type = 'path'; points = (('{n}', 0), ('{n + 100}', 0)); speed = '{n * 5}'; };"
        "states = { a = { duration = '{n / 2}'; on_end = ('set n 7', 'state b'); }; b = { }; }; },"
        "{ type = 'rain'; from = 'bottom'; count = 1; speed = '{n * 10}'; gravity = 0; });"
        "}; next = { }; };");
    assert_int_equal(rig->snapshot.background, 0xff222222);
    assert_int_equal(rig_count(rig, 0), 3);
    assert_at(rig_figure(rig, 1, 0), 100, 50);
    rig_run_to(rig, 3.5);
    assert_at(rig_figure(rig, 2, 0), 37, 0);
    assert_near(rig_figure(rig, 3, 0).at.y, 1010);
    assert_int_equal(rig_counter(rig, "ticks"), 13);
    assert_int_equal(rig_event_count(rig, EVENT_EMIT), 2);
    rig_run_to(rig, 4);
    assert_string_equal(rig_scene(rig), "next");
}

TEST(a_live_rate_adds_up_and_a_live_count_is_followed)
{
    g_autoptr(Rig) rig = rig_new("counters = { n = 0; };" SCENE(
        "", "{ type = 'rain'; rate = '{elapsed}'; motion = 'still'; },"
            "{ type = 'rain'; rate = '{n}'; motion = 'still'; },"
            "{ type = 'crowd'; count = '{n}'; rate = 10; }"));
    rig_run_to(rig, 10.02);
    assert_int_equal(rig_count(rig, 0), 51);
    assert_int_equal(rig_count(rig, 1) + rig_count(rig, 2), 0);
    rig_send(rig, "set n 4");
    rig_run_to(rig, 10.45);
    assert_int_equal(rig_count(rig, 1), 2);
    assert_int_equal(rig_count(rig, 2), 4);
    rig_send(rig, "set n 0");
    rig_run_to(rig, 20);
    assert_int_equal(rig_count(rig, 1), 2);
    assert_int_equal(rig_count(rig, 2), 0);
}

TEST(weights_are_worked_out_for_each_arrival)
{
    g_autoptr(Rig) rig = rig_new(
        "counters = { a = 0; b = 0; }; actors = { a = { on_enter = 'add a 1'; }; b = { on_enter = "
        "'add b 1'; }; };" SCENE("", "{ type = 'rain'; rate = 10; actor = (('a', '{elapsed < 1}'), "
                                     "('b', '{elapsed >= 1}')); }"));
    rig_run_to(rig, 2.95);
    assert_int_equal(rig_counter(rig, "a"), 10);
    assert_int_equal(rig_counter(rig, "b"), 20);
}

TEST(parts_move_turn_and_are_tapped_as_one)
{
    g_autoptr(Rig) rig = rig_new("counters = { n = 0; };" SCENE(
        "",
        "{ at = (100, 100); animate = { angle = 90; scale = 2; alpha = 0.5; };"
        "on_tap = 'add n 1'; parts = ({ sprite = 'block'; }, { sprite = 'block'; at = (50, 0); },"
        "{ sprite = { box = 'red'; size = ('{n * 10}', 4); }; visible = '{n > 1}'; }); }"));
    assert_int_equal(rig_count(rig, 0), 3);
    assert_at(rig_figure(rig, 0, 2), 100, 200);
    assert_near(rig_figure(rig, 0, 2).alpha, 0.5);
    rig_tap(rig, 100, 150);
    assert_int_equal(rig_counter(rig, "n"), 0);
    rig_tap(rig, 100, 215);
    rig_tap(rig, 100, 100);
    const Figure bar = rig_figure(rig, 0, 3);
    assert_near(figure_size(&bar).width, 20);
}

TEST(the_overlay_outlives_scenes)
{
    g_autoptr(Rig) rig = rig_new(
        "overlay = ({ name = 'top'; sprite = 'block'; at = (0, 0); counters = { n = 0; };"
        "every = (1, 'add n 1'); animate = { dx = ((0, 0), (10, 100)); }; on_tap = 'scene a'; },"
        "{ type = 'rain'; rate = 1; motion = 'still'; });"
        "scenes = { a = { duration = 2.5; }; b = { layers = ({ count = 9; },"
        "{ sprite = { text = '{top.n}'; }; }); }; };");
    const uint64_t id = rig_figure(rig, 0, 0).id;
    rig_run_to(rig, 4.2);
    assert_int_equal(rig_figure(rig, 2, 0).id, id);
    assert_at(rig_figure(rig, 2, 0), 42, 0);
    assert_string_equal(rig_text(rig, 1), "4");
    rig_tap(rig, 42, 0);
    assert_string_equal(rig_scene(rig), "a");
    assert_int_equal(rig_count(rig, 1), 5);
    assert_int_equal(world_status(rig->world).object_count, 6);
}

TEST(the_overlay_is_solid_through_a_fade_and_its_box_is_live)
{
    const char *const show = scratch_write(
        "fade.conf",
        "stage = { size = (400, 200); };"
        "overlay = { sprite = { box = \"{if(elapsed < 0.5, 'red', 'white')}\"; size = (40, 40);"
        "outline = \"{if(elapsed > 0.5, 'lime', 'red')}\"; }; at = (20, 100);"
        "animate = { dx = ((0, 0), (4, 400)); }; };"
        "scenes = { a = { background = \"red\"; duration = 1; };"
        "b = { background = \"blue\"; transition = 2; }; };");
    const Take *const take = take_film(show, "--at 2");
    assert_int_equal(take_pixel(take, 220, 100), 0xffffff);
    assert_int_equal(take_pixel(take, 201, 100), 0x00ff00);
    assert_int_equal(take_pixel(take, 120, 100), take_pixel(take, 0, 0));
}

TEST(scenes_share_the_top_levels_idling_and_lead_back)
{
    g_autoptr(Rig) rig = rig_new("idle = 5; on_idle = 'scene back';"
                                 "scenes = { a = { idle = (); }; b = { }; c = { idle = 1; }; };");
    rig_send(rig, "scene b");
    rig_send(rig, "scene c");
    rig_send(rig, "scene c");
    rig_run_to(rig, 5.9);
    assert_string_equal(rig_scene(rig), "b");
    rig_run_to(rig, 100);
    assert_string_equal(rig_scene(rig), "a");
    assert_int_equal(rig_event_count(rig, EVENT_SCENE), 6);

    g_autoptr(Rig) named = rig_new("scenes = { a = { }; back = { }; };");
    rig_send(named, "scene back");
    assert_string_equal(rig_scene(named), "back");
}

TEST(check_names_the_line_and_the_cure)
{
    static const char *const cases[][2] = {
        {"visible = '{n-1}';", "put spaces round it: n - 1"},
        {"visible = '{who}';", "who is text, but a number is needed"},
        {"visible = 'n > 1';", "all of it in braces"},
        {"visible = '{random(0, 1)}';", "cannot be used in a formula that is live"},
        {"animate = { dx = '{random(0, 9)}'; };", "live"},
        {"on_change = ('{random(0, 1)}', 'remove');", "live"},
        {"on_tap = 'add who 1';", "is text"},
        {"on_tap = 'set n {who & 1}';", "holds a number"},
        {"on_tap = 'set n n + 1';", "a formula goes in braces"},
        {"on_tap = 'set n {lives}';", "LAYER.lives"},
        {"on_tap = 'set n {other.lives}';", "unknown layer name \"other\""},
        {"at = ('{nn}', 0);", "did you mean \"n\""},
        {"type = 'rain'; rate = '{x}';", "needs an object"},
        {"animate = { tint = '{if(n, " Q("red") ", " Q("gren") ")}'; };", "is not a colour"},
        {"sprite = { file = 'dot.png'; size = '{n}'; };", "cannot be a formula"},
        {"sprite = 'dot.png'; parts = { sprite = 'dot.png'; };", "both"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf(
            "counters = { n = 0; who = ''; };" SCENE("", "{ counters = { lives = 3; }; },\n{ %s }"),
            cases[i][0]);
        const char *const refusal = show_test_refusal(text);
        assert_contains(refusal, ":2: ");
        assert_contains(refusal, cases[i][1]);
    }
}

TEST(render_sets_the_clock_dumps_values_and_logs_a_fault_once)
{
    const char *const show = scratch_write(
        "clock.conf",
        "counters = { half = 0.5; who = \"Zoë\"; }; scenes = { s = { layers = (\n"
        "{ counters = { k = \"a\"; }; parts = ({ sprite = { text = \"{now:%a %H:%M}\"; }; },\n"
        "{ sprite = { text = \"{1 / (half - 0.5)}\"; }; }); },\n"
        "{ name = \"w\"; sprite = { text = \"{left('mmmmmmmm', elapsed / 10)}\"; }; },\n"
        "{ sprite = { text = \"wide {w.width > 150}\"; }; }); }; };");
    const Outcome outcome = RUN_DIORAMA("render", show, "--now", "2027-02-06 23:59", "--at", "61",
                                        "--fps", "1", "--size", "160x90", "--dump", "-");
    assert_contains(outcome.out, "\"half\": 0.5, \"who\": \"Zoë\"");
    assert_contains(outcome.out, "\"values\": { \"k\": \"a\" }, \"parts\": [");
    assert_contains(outcome.out, "\"text\": \"Sun 00:00\"");
    assert_contains(outcome.out, "\"text\": \"wide 1\"");
    assert_contains(outcome.err, "clock.conf:3: a division by zero");
    assert_ptr_equal(strstr(outcome.err, "division"), g_strrstr(outcome.err, "division"));
    assert_contains(RUN_DIORAMA("render", show, "--now", "2027-02-30 10:00").err, "--now takes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_hold_decimals_and_texts),
        cmocka_unit_test(an_objects_own_counter_comes_first_and_is_its_own),
        cmocka_unit_test(what_is_not_visible_is_not_tapped_and_does_not_collide),
        cmocka_unit_test(on_change_runs_each_time_its_test_becomes_true),
        cmocka_unit_test(tests_that_chase_each_other_are_stopped),
        cmocka_unit_test(logic_sees_time_and_places_on_the_step_at_any_frame_rate),
        cmocka_unit_test(a_still_scene_sleeps_and_a_clock_wakes_once_a_minute),
        cmocka_unit_test(a_bare_value_is_live_and_a_tracks_is_fixed_as_its_state_begins),
        cmocka_unit_test(any_number_of_a_scene_a_layer_or_a_state_may_be_a_formula),
        cmocka_unit_test(a_live_rate_adds_up_and_a_live_count_is_followed),
        cmocka_unit_test(weights_are_worked_out_for_each_arrival),
        cmocka_unit_test(parts_move_turn_and_are_tapped_as_one),
        cmocka_unit_test(the_overlay_outlives_scenes),
        cmocka_unit_test(the_overlay_is_solid_through_a_fade_and_its_box_is_live),
        cmocka_unit_test(scenes_share_the_top_levels_idling_and_lead_back),
        cmocka_unit_test(check_names_the_line_and_the_cure),
        cmocka_unit_test(render_sets_the_clock_dumps_values_and_logs_a_fault_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
