/* States, timers, actions, scenes and the values that texts show. */
#include "rig.h"

#include "base/limits.h"

#define LAYERS(layers) "scenes = { s = { layers = (" layers "); }; };"

TEST(each_easing_arrives_in_its_own_way)
{
    static const struct {
        const char *name;
        float quarter_way;
    } easings[] = {{"linear", 25},           {"step", 0},
                   {"ease-in", 6.25F},       {"ease-out", 43.75F},
                   {"ease-in-out", 15.625F}, {"bounce", 47.266F}};
    for (size_t i = 0; i < G_N_ELEMENTS(easings); i++) {
        g_autofree char *text = g_strdup_printf(
            LAYERS("{ at = (0, 0); animate = { dx = ((0, 0), (1, 100, '%s')); }; }"),
            easings[i].name);
        g_autoptr(Rig) rig = rig_new(text);
        rig_run_to(rig, 0.25);
        assert_near(rig_figure(rig, 0, 0).at.x, easings[i].quarter_way);
        rig_run_to(rig, 5);
        assert_near(rig_figure(rig, 0, 0).at.x, 100);
    }
}

TEST(tracks_repeat_and_reach_tint_and_frame)
{
    g_autoptr(Rig) rig =
        rig_new(LAYERS("{ sprite = 'walker'; animate = { repeat = true;"
                       "tint = ((0, '#000000'), (1, '#c86400'));"
                       "frame = ((0, 7), (0.4, 2, 'step'), (1, 0, 'step')); }; }"));
    rig_run_to(rig, 7.5);
    assert_int_equal(rig_figure(rig, 0, 0).tint, 0xff643200);
    assert_int_equal(rig_figure(rig, 0, 0).frame, 2);
}

TEST(no_timer_is_skipped_in_one_long_stride)
{
    g_autoptr(Rig) rig =
        rig_new("scenes = { s = { every = (0.01, 'add scene_ticks 1'); cues = ((0, 'add cued 1'));"
                "layers = ({ every = (0.03, 'add actor_ticks 1'); states = {"
                "  a = { duration = 0.011; on_end = 'state b'; cues = ((0.011, 'add cues 1')); };"
                "  b = { duration = 0.009; on_end = ('add rounds 1', 'state a'); }; }; }); }; };");
    rig_run_to(rig, 60);
    assert_int_equal(rig_counter(rig, "scene_ticks"), 6000);
    assert_int_equal(rig_counter(rig, "cued"), 1);
    assert_int_equal(rig_counter(rig, "actor_ticks"), 2000);
    assert_int_equal(rig_counter(rig, "cues"), 3000);
    assert_int_equal(rig_counter(rig, "rounds"), 3000);
}

TEST(a_state_can_silence_its_actors_timer_whose_beat_runs_on)
{
    g_autoptr(Rig) rig = rig_new(LAYERS("{ name = 'gun'; every = (1, 'add shots 1'); states = {"
                                        "on = { }; off = { every = (); }; }; }"));
    rig_run_to(rig, 1.5);
    rig_send(rig, "state gun off");
    rig_run_to(rig, 3.5);
    rig_send(rig, "state gun on");
    assert_int_equal(rig_counter(rig, "shots"), 1);
    rig_run_to(rig, 4);
    assert_int_equal(rig_counter(rig, "shots"), 2);
}

TEST(a_list_runs_to_its_end_and_the_last_state_and_scene_win)
{
    g_autoptr(Rig) rig = rig_new(
        "scenes = { s = { layers = ({ sprite = 'block'; at = (10, 10); states = {"
        "  a = { on_tap = ('state b', 'state c', 'add n 1'); };"
        "  b = { on_enter = 'add wrong 1'; };"
        "  c = { on_enter = 'set seen n'; on_tap = ('scene t', 'scene u', 'remove', 'add n 1'); };"
        "}; }); }; t = { on_enter = 'add wrong 1'; }; u = { }; };");
    rig_tap(rig, 10, 10);
    assert_int_equal(rig_counter(rig, "seen"), 1);
    rig_tap(rig, 10, 10);
    assert_string_equal(rig_scene(rig), "u");
    assert_int_equal(rig_counter(rig, "n"), 2);
    assert_int_equal(rig_counter(rig, "wrong"), 0);
}

TEST(conditions_compare_and_sums_stop_at_the_largest_number)
{
    g_autoptr(Rig) rig =
        rig_new("counters = { n = 5; big = 1; }; scenes = { s = { every = (0.01, 'add big big'); "
                "on_enter = ("
                "'if n < 5 add a 1', 'if n <= 5 add a 2', 'if n == 5 add a 4', 'if n != 5 add a 8',"
                "'if n >= 5 add a 16', 'if n > 5 add a 32', 'if n > 4 if a > n add a 64'); }; };");
    rig_run_to(rig, 1);
    assert_int_equal(rig_counter(rig, "a"), 2 + 4 + 16 + 64);
    assert_int_equal(rig_counter(rig, "big"), INT64_MAX);
}

TEST(destruction_comes_once_and_after_the_list)
{
    g_autoptr(Rig) rig = rig_new(LAYERS(
        "{ name = 'boss'; sprite = 'block'; at = (10, 10); hp = 3; on_destroyed = ('add deaths 1',"
        "  'state dead'); on_tap = ('add hp -2', 'state hurt'); states = { hurt = { }; dead = { }; "
        "}; },"
        "{ sprite = { text = 'HP {boss.hp}'; }; }"));
    rig_tap(rig, 10, 10);
    assert_string_equal(rig_text(rig, 1), "HP 1");
    rig_tap(rig, 10, 10);
    assert_string_equal(rig_figure(rig, 0, 0).state->name, "dead");
    assert_string_equal(rig_text(rig, 1), "HP 0");
    rig_tap(rig, 10, 10);
    assert_int_equal(rig_counter(rig, "deaths"), 1);
}

TEST(a_burst_turns_motion_and_offsets_round_the_circle)
{
    g_autoptr(Rig) rig = rig_new("actors = { spark = { sprite = 'dot'; animate = { dx = 5; };"
                                 "motion = { type = 'fall'; velocity = (10, 0); }; }; };" LAYERS(
                                     "{ at = (100, 100); on_enter = 'burst spark 4'; }"));
    rig_run_to(rig, 1);
    assert_at(rig_figure(rig, 0, 1), 115, 100);
    assert_at(rig_figure(rig, 0, 2), 100, 115);
    assert_at(rig_figure(rig, 0, 3), 85, 100);
    assert_at(rig_figure(rig, 0, 4), 100, 85);
}

TEST(runaway_actions_are_cut_off_and_counted)
{
    g_autoptr(Rig) rig = rig_new(
        "counters = { on = 1; many = 999; };"
        "actors = { germ = { on_enter = ('if on == 1 burst germ many', 'if on == 2 remove'); }; };"
        "scenes = { s = { layers = ({ actor = 'germ'; }); };"
        "           t = { on_enter = ('add entries 1', 'if on == 1 scene t'); }; };");
    assert_int_equal(world_status(rig->world).object_count, LIMIT_OBJECTS);
    assert_true(world_status(rig->world).dropped > 0);
    rig_send(rig, "scene t");
    assert_int_equal(rig_counter(rig, "entries"), LIMIT_ACTION_DEPTH);
}

TEST(scenes_that_restart_a_moment_apart_are_cut_off_too)
{
    g_autoptr(Rig) rig =
        rig_new("counters = { on = 1; }; scenes = { s = { on_enter = 'add entries 1'; layers = ("
                "{ type = 'rain'; filled = true; count = 5; sprite = 'dot'; duration = 0.05;"
                "  on_end = 'if on == 1 scene s'; }); }; };");
    rig_run_to(rig, 0.1);
    assert_in_range(rig_counter(rig, "entries"), LIMIT_ACTION_DEPTH, 11 * LIMIT_ACTION_DEPTH);
    assert_true(world_status(rig->world).dropped > 0);
}

TEST(timed_scenes_follow_each_other_and_wrap_round)
{
    g_autoptr(Rig) rig =
        rig_new("scenes = { a = { duration = 1; on_enter = 'add visits 1'; };"
                "b = { duration = 1.5; transition = 0.5; on_tap = 'add taps 1'; }; };");
    rig_run_to(rig, 1.25);
    assert_string_equal(rig_scene(rig), "b");
    assert_near(rig->snapshot.fade, 0.5);
    rig_tap(rig, 0, 0);
    assert_int_equal(rig_counter(rig, "taps"), 0);
    rig_run_to(rig, 1.5);
    rig_tap(rig, 0, 0);
    assert_int_equal(rig_counter(rig, "taps"), 1);
    rig_run_to(rig, 2.5);
    assert_int_equal(rig_counter(rig, "visits"), 2);
}

TEST(idling_waits_for_fingers_to_lift_and_keys_count_as_use)
{
    g_autoptr(Rig) rig = rig_new("scenes = { home = { }; page = { idle = 2;"
                                 "on_key = { KEY_ENTER = 'add keys 1'; }; }; };");
    rig_send(rig, "scene page");
    rig_press(rig, 1, 0, 0);
    rig_run_to(rig, 10);
    world_finger_up(rig->world, 1);
    rig_run_to(rig, 11);
    world_key(rig->world, rig->snapshot.scene->keys[0].code);
    rig_run_to(rig, 12.99);
    assert_string_equal(rig_scene(rig), "page");
    rig_run_to(rig, 13);
    assert_string_equal(rig_scene(rig), "home");
    assert_int_equal(rig_counter(rig, "keys"), 1);
}

TEST(texts_show_languages_and_high_scores)
{
    g_autoptr(Rig) rig = rig_new("counters = { language = 0; score = 0; };" LAYERS(
        "{ sprite = { text = ('{{{score.1}|{score.2}|{score.10}', 'B'); }; }"));
    assert_string_equal(rig_text(rig, 0), "{||");
    for (int i = 0; i < 12; i++) {
        g_autofree char *set = g_strdup_printf("set score %d", i * 5 % 12);
        rig_send(rig, set);
        rig_send(rig, "record score");
    }
    assert_string_equal(rig_text(rig, 0), "{11|10|2");
    rig_send(rig, "set language 1");
    assert_string_equal(rig_text(rig, 0), "B");
}

static bool is_set(void *flag, const World *world G_GNUC_UNUSED, const Figure *figure G_GNUC_UNUSED)
{
    return *(int *)flag;
}

TEST(a_prize_shows_only_once_awarded_and_only_in_its_scene)
{
    g_autoptr(Rig) rig = rig_new(
        "prizes = { lucky = ({ name = 'tea'; label = 'Tea'; weight = 1; scene = 'won'; }); };"
        "scenes = { home = { layers = ({ sprite = { text = '{prize}:{prize_code}'; }; }); };"
        "  won = { duration = 5; layers = ({ sprite = { text = '{prize}:{prize_code}'; }; }); }; "
        "};");
    rig_send(rig, "draw lucky");
    rig_send(rig, "draw lucky");
    assert_int_equal(rig_event_count(rig, EVENT_DRAW), 1);
    assert_true(world_status(rig->world).drawing_prize);
    assert_string_equal(rig_text(rig, 0), ":");
    world_award(rig->world, 0, 0, "ABC");
    rig_run_to(rig, 1);
    assert_string_equal(rig_text(rig, 0), "Tea:ABC");
    for (int drawn = 0; drawn < 2; drawn++) {
        world_note_seen(rig->world, world_find_prize(rig->world, &rig->snapshot, is_set, &drawn));
        assert_int_equal(rig_event_count(rig, EVENT_PRIZE_SEEN), drawn);
    }
    rig_run_to(rig, 5);
    assert_string_equal(rig_text(rig, 0), ":");
}

TEST(a_still_stage_says_how_long_it_will_hold)
{
    g_autoptr(Rig) still = rig_new(LAYERS("{ sprite = 'block'; }"));
    assert_true(still->snapshot.steady_until_usec >= USEC_NEVER);
    g_autoptr(Rig) blinking = rig_new(
        LAYERS("{ sprite = 'block'; animate = { alpha = ((0, 1), (2, 0, 'step'), (3, 1)); }; }"));
    assert_int_equal(blinking->snapshot.steady_until_usec, 2 * USEC_PER_SEC);
    rig_run_to(blinking, 2.5);
    assert_int_equal(blinking->snapshot.steady_until_usec, blinking->snapshot.time_usec);
}

TEST(time_stays_exact_past_fifty_days)
{
    g_autoptr(Rig) rig = rig_new("scenes = { wait = { duration = 86400; on_end = ('add days 1',"
                                 "'scene wait', 'if days == 60 scene go'); };"
                                 "go = { layers = ({ type = 'rain'; sprite = 'packet'; rate = 0.1;"
                                 "speed = 100; gravity = 0; }); }; };");
    rig_run_to(rig, 60 * 86400 + 1.2345);
    assert_near(rig_figure(rig, 0, 0).at.y, 83.45);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_easing_arrives_in_its_own_way),
        cmocka_unit_test(tracks_repeat_and_reach_tint_and_frame),
        cmocka_unit_test(no_timer_is_skipped_in_one_long_stride),
        cmocka_unit_test(a_state_can_silence_its_actors_timer_whose_beat_runs_on),
        cmocka_unit_test(a_list_runs_to_its_end_and_the_last_state_and_scene_win),
        cmocka_unit_test(conditions_compare_and_sums_stop_at_the_largest_number),
        cmocka_unit_test(destruction_comes_once_and_after_the_list),
        cmocka_unit_test(a_burst_turns_motion_and_offsets_round_the_circle),
        cmocka_unit_test(runaway_actions_are_cut_off_and_counted),
        cmocka_unit_test(scenes_that_restart_a_moment_apart_are_cut_off_too),
        cmocka_unit_test(timed_scenes_follow_each_other_and_wrap_round),
        cmocka_unit_test(idling_waits_for_fingers_to_lift_and_keys_count_as_use),
        cmocka_unit_test(texts_show_languages_and_high_scores),
        cmocka_unit_test(a_prize_shows_only_once_awarded_and_only_in_its_scene),
        cmocka_unit_test(a_still_stage_says_how_long_it_will_hold),
        cmocka_unit_test(time_stays_exact_past_fifty_days),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
