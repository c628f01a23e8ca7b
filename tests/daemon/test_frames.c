/* When frames are drawn, on a clock and a screen of the test's own. */
#include "../world/rig.h"
#include "kiosk.h"

#include "daemon/frames.h"

#define PERIOD_USEC (20 * USEC_PER_MSEC)
#define START_USEC (1000 * USEC_PER_SEC)
#define PANEL ((Panel){{200, 100}, ROTATION_0})

/* A screen that takes each frame at the first refresh after it is drawn. */
typedef struct {
    Frames *frames;
    Player *player;
    Panel panel;
    bool unplugged, lacks_refresh;
    int64_t now_usec, cost_usec;
    int64_t present_usec; /* unseen by `frames` */
    int64_t flip_usec;    /* USEC_NEVER unless a frame is on its way */
    int drawn, stepped;
    int64_t drawn_usec, shortest_gap_usec, longest_gap_usec;
} Bench;

static Bench bench_start(const char *text)
{
    g_autoptr(Show) show = rig_load(text);
    g_autoptr(Problems) problems = problems_new();
    const Bench bench = {
        .frames = frames_new(),
        .player = player_new(baked_show_new(show, PANEL, problems),
                             &(PlayerOptions){.threads = 1, .rehearsal = true}, START_USEC, NULL),
        .panel = PANEL,
        .now_usec = START_USEC,
        .cost_usec = USEC_PER_MSEC,
        .flip_usec = USEC_NEVER,
        .shortest_gap_usec = USEC_NEVER,
    };
    frames_set_player(bench.frames, bench.player);
    return bench;
}

static void bench_finish(Bench *bench)
{
    frames_free(bench->frames);
    player_free(bench->player);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_finish)

static FrameTarget target_of(const Bench *bench)
{
    static uint32_t pixels[200 * 100];
    static const Surface surface = {pixels, {200, 100}, 800, PIXEL_FORMAT_XRGB8888, 1};
    const bool is_free = !bench->unplugged && bench->flip_usec == USEC_NEVER;
    return (FrameTarget){bench->unplugged ? NULL : &bench->panel, is_free ? &surface : NULL,
                         PERIOD_USEC, false, !bench->lacks_refresh};
}

static void run_once(Bench *bench)
{
    const FrameTarget target = target_of(bench);
    const int64_t start_usec = bench->now_usec;
    const FrameOutcome outcome = frames_run(bench->frames, &target, start_usec, &(Damage){0});
    if (outcome == FRAME_NOT_DUE)
        return;
    bench->now_usec += bench->cost_usec;
    frames_note_done(bench->frames, outcome, bench->now_usec);
    bench->stepped++;
    if (outcome != FRAME_DRAWN)
        return;
    if (bench->drawn++) {
        bench->shortest_gap_usec = MIN(bench->shortest_gap_usec, start_usec - bench->drawn_usec);
        bench->longest_gap_usec = MAX(bench->longest_gap_usec, start_usec - bench->drawn_usec);
    }
    bench->drawn_usec = start_usec;
    bench->flip_usec = ((bench->now_usec + bench->present_usec) / PERIOD_USEC + 1) * PERIOD_USEC;
}

static void run_for(Bench *bench, double seconds)
{
    const int64_t end_usec = bench->now_usec + usec_from_seconds(seconds);
    while (bench->now_usec < end_usec) {
        if (bench->now_usec >= bench->flip_usec) {
            frames_note_shown(bench->frames, bench->flip_usec);
            frames_note_ready(bench->frames, bench->now_usec);
            bench->flip_usec = USEC_NEVER;
        }
        run_once(bench);
        const FrameTarget target = target_of(bench);
        const int64_t next_usec = MIN(frames_next_usec(bench->frames, &target), bench->flip_usec);
        bench->now_usec = MAX(bench->now_usec, MIN(next_usec, end_usec));
    }
}

static double status_number(const Bench *bench, const char *name)
{
    json_object *status = json_object_new_object();
    frames_describe(bench->frames, status);
    const double number = json_object_get_double(json_object_object_get(status, name));
    json_object_put(status);
    return number;
}

static int late_frames(const Bench *bench)
{
    return (int)status_number(bench, "late_frames");
}

static void touch(Bench *bench, TouchPhase phase)
{
    const Touch event = {.phase = phase,
                         .at = {0.2F + (float)(bench->now_usec / 7000 % 50) / 100, 0.5F},
                         .time_usec = bench->now_usec};
    player_touch(bench->player, &event);
    frames_note_touch(bench->frames, &event);
    frames_wake(bench->frames, bench->now_usec);
}

/* Returns the median time from a touch to its flip, in hundredths of a refresh. */
static int drag_for(Bench *bench, int seconds)
{
    touch(bench, TOUCH_DOWN);
    for (const int64_t end_usec = bench->now_usec + seconds * USEC_PER_SEC;
         bench->now_usec < end_usec;) {
        /* Out of step with the screen. */
        run_for(bench, usec_to_seconds(7001 - bench->now_usec % 7001));
        touch(bench, TOUCH_MOVE);
    }
    return (int)(status_number(bench, "touch_ms_median") * USEC_PER_MSEC * 100 / PERIOD_USEC);
}

TEST(a_moving_finger_is_shown_within_a_refresh_and_no_frame_is_lost)
{
    g_auto(Bench) bench = bench_start(MOVING_SHOW);
    assert_in_range(drag_for(&bench, 4), 60, 75);
    assert_in_range(bench.drawn, 200, 201);
    assert_int_equal(late_frames(&bench), 0);
}

TEST(a_scene_that_only_a_finger_moves_is_shown_as_soon)
{
    g_auto(Bench) bench = bench_start(
        SMALL_STAGE "scenes = { s = { layers = ({ sprite = { box = 'red'; size = (190, 90); };"
                    " motion = { type = 'drag'; area = (-200, 0, 600, 100); }; }); }; };");
    run_for(&bench, 5.013);
    assert_in_range(drag_for(&bench, 4), 60, 75);
    assert_int_equal(late_frames(&bench), 0);
}

TEST(heavy_frames_start_early_enough_under_a_finger)
{
    for (int64_t cost_usec = 3000; cost_usec < PERIOD_USEC; cost_usec += 4000) {
        g_auto(Bench) bench = bench_start(MOVING_SHOW);
        bench.cost_usec = cost_usec;
        drag_for(&bench, 1);
        assert_in_range(bench.drawn, 50, 51);
        assert_int_equal(late_frames(&bench), 0);
    }
}

TEST(a_screen_that_needs_its_frames_early_is_soon_given_them)
{
    g_auto(Bench) bench = bench_start(MOVING_SHOW);
    bench.present_usec = 3500;
    assert_in_range(drag_for(&bench, 10), 70, 85);
    assert_int_equal(late_frames(&bench), 1);
}

TEST(the_frame_after_a_finger_lifts_has_a_whole_refresh)
{
    g_auto(Bench) bench = bench_start(MOVING_SHOW);
    drag_for(&bench, 1);
    run_for(&bench, usec_to_seconds(PERIOD_USEC - bench.now_usec % PERIOD_USEC));
    touch(&bench, TOUCH_UP);
    bench.cost_usec = PERIOD_USEC * 3 / 4;
    run_for(&bench, 1);
    assert_int_equal(late_frames(&bench), 0);
}

TEST(a_cap_holds_under_a_finger)
{
    g_auto(Bench) bench = bench_start("stage = { size = (200, 100); fps = 20; };"
                                      "scenes = { s = { layers = (" SPINNER "); }; };");
    drag_for(&bench, 4);
    assert_in_range(bench.drawn, 80, 81);
    assert_int_equal(late_frames(&bench), 0);
}

TEST(nothing_is_held_back_from_a_screen_with_no_refresh)
{
    g_auto(Bench) bench = bench_start(MOVING_SHOW);
    bench.lacks_refresh = true;
    drag_for(&bench, 1);
    assert_int_equal(bench.drawn_usec % PERIOD_USEC, 0);
}

TEST(a_moving_scene_takes_every_refresh_and_none_is_late)
{
    g_auto(Bench) bench = bench_start(MOVING_SHOW);
    run_for(&bench, 2);
    assert_int_equal(bench.drawn, 100);
    assert_int_equal(late_frames(&bench), 0);
}

TEST(a_capped_show_takes_evenly_spaced_refreshes)
{
    g_auto(Bench) bench = bench_start("stage = { size = (200, 100); fps = 10; };"
                                      "scenes = { s = { layers = (" SPINNER "); }; };");
    run_for(&bench, 3);
    assert_int_equal(bench.drawn, 30);
    assert_int_equal(bench.shortest_gap_usec, 5 * PERIOD_USEC);
    assert_int_equal(bench.longest_gap_usec, 5 * PERIOD_USEC);
    assert_int_equal(late_frames(&bench), 0);
}

TEST(frames_that_miss_their_refresh_are_counted)
{
    g_auto(Bench) bench = bench_start(MOVING_SHOW);
    bench.cost_usec = PERIOD_USEC * 3 / 2;
    run_for(&bench, 2);
    assert_int_equal(bench.drawn, 50);
    /* Neither the first, which had no deadline, nor the last, which is still on its way. */
    assert_int_equal(late_frames(&bench), 48);
}

TEST(a_still_scene_sleeps_until_it_ends_or_is_touched)
{
    g_auto(Bench) bench =
        bench_start(SMALL_STAGE "scenes = { a = { idle = 600; on_idle = 'scene b'; };"
                                " b = { background = 'red'; on_tap = 'scene a'; }; };");
    run_for(&bench, 599);
    assert_int_equal(bench.stepped, 1);
    run_for(&bench, 2);
    assert_int_equal(bench.drawn, 2);
    assert_int_equal(bench.drawn_usec, START_USEC + 600 * USEC_PER_SEC);

    const int64_t tap_usec = bench.now_usec;
    player_tap(bench.player, (Point){5, 5}, tap_usec);
    frames_wake(bench.frames, tap_usec);
    run_for(&bench, 1);
    assert_int_equal(bench.drawn_usec, tap_usec);
}

TEST(with_no_screen_the_show_runs_on_unseen_and_is_not_stalled)
{
    g_auto(Bench) bench = bench_start(MOVING_SHOW);
    bench.unplugged = true;
    run_for(&bench, 200);
    assert_int_equal(bench.drawn, 0);
    assert_int_equal(bench.stepped, 1000);
    assert_false(frames_are_stalled(bench.frames, bench.now_usec));
    bench.unplugged = false;
    run_for(&bench, 1);
    assert_int_equal(bench.drawn, 50);
}

TEST(art_that_never_comes_for_a_new_screen_is_a_stall)
{
    g_auto(Bench) bench = bench_start(MOVING_SHOW);
    bench.panel.rotation = ROTATION_180;
    run_for(&bench, 119);
    assert_false(frames_are_stalled(bench.frames, bench.now_usec));
    run_for(&bench, 2);
    assert_true(frames_are_stalled(bench.frames, bench.now_usec));
    assert_int_equal(bench.drawn, 0);
}

TEST(a_show_that_crawls_is_stalled_until_it_recovers)
{
    g_auto(Bench) bench = bench_start(MOVING_SHOW);
    bench.cost_usec = USEC_PER_SEC / 2;
    run_for(&bench, 60);
    assert_false(frames_are_stalled(bench.frames, bench.now_usec));
    bench.cost_usec = 5 * USEC_PER_SEC;
    run_for(&bench, 5);
    assert_false(frames_are_stalled(bench.frames, bench.now_usec));
    run_for(&bench, 10);
    assert_true(frames_are_stalled(bench.frames, bench.now_usec));
    bench.cost_usec = USEC_PER_MSEC;
    run_for(&bench, 1);
    assert_false(frames_are_stalled(bench.frames, bench.now_usec));
}

TEST(a_slow_frame_is_followed_by_time_for_requests)
{
    g_auto(Bench) bench = bench_start(MOVING_SHOW);
    bench.cost_usec = USEC_PER_SEC / 2;
    run_once(&bench);
    const FrameTarget target = target_of(&bench);
    assert_true(frames_next_usec(bench.frames, &target) > bench.now_usec);
    run_once(&bench);
    assert_int_equal(bench.stepped, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_moving_finger_is_shown_within_a_refresh_and_no_frame_is_lost),
        cmocka_unit_test(a_scene_that_only_a_finger_moves_is_shown_as_soon),
        cmocka_unit_test(heavy_frames_start_early_enough_under_a_finger),
        cmocka_unit_test(a_screen_that_needs_its_frames_early_is_soon_given_them),
        cmocka_unit_test(the_frame_after_a_finger_lifts_has_a_whole_refresh),
        cmocka_unit_test(a_cap_holds_under_a_finger),
        cmocka_unit_test(nothing_is_held_back_from_a_screen_with_no_refresh),
        cmocka_unit_test(a_moving_scene_takes_every_refresh_and_none_is_late),
        cmocka_unit_test(a_capped_show_takes_evenly_spaced_refreshes),
        cmocka_unit_test(frames_that_miss_their_refresh_are_counted),
        cmocka_unit_test(a_still_scene_sleeps_until_it_ends_or_is_touched),
        cmocka_unit_test(with_no_screen_the_show_runs_on_unseen_and_is_not_stalled),
        cmocka_unit_test(art_that_never_comes_for_a_new_screen_is_a_stall),
        cmocka_unit_test(a_show_that_crawls_is_stalled_until_it_recovers),
        cmocka_unit_test(a_slow_frame_is_followed_by_time_for_requests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
