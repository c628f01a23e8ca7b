/* A show that asks more than the machine has, or that saves up work while nothing is seen. */
#include "../world/rig.h"
#include "kiosk.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "player/player.h"

#define PANEL ((Panel){{200, 100}, ROTATION_0})
#define FRAME_USEC (200 * USEC_PER_MSEC)
#define COLLIDERS                                                                                  \
    SMALL_STAGE "actors = { fish = { sprite = " RED_BLOCK ";"                                      \
                " on_collide = { fish = 'add met 1'; }; }; };"

/* How much work each look at the thread's clock finds done: a machine as slow as a test likes. */
static int64_t work_per_look_usec;

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    static int64_t work_usec;
    if (clock_id != CLOCK_THREAD_CPUTIME_ID)
        return (int)syscall(SYS_clock_gettime, clock_id, tp);
    work_usec += work_per_look_usec;
    *tp = (struct timespec){work_usec / USEC_PER_SEC, work_usec % USEC_PER_SEC * 1000};
    return 0;
}

static Player *play(const char *text, bool rehearsal)
{
    g_autoptr(Show) show = rig_load(text);
    g_autoptr(Problems) problems = problems_new();
    return player_new(baked_show_new(show, PANEL, problems),
                      &(PlayerOptions){.threads = 1, .rehearsal = rehearsal}, 0, NULL);
}

static double status_of(const Player *player, const char *pointer)
{
    json_object *status = player_status(player), *value = NULL;
    assert_int_equal(json_pointer_get(status, pointer, &value), 0);
    const double number = json_object_get_double(value);
    json_object_put(status);
    return number;
}

/* Two things that touch for 50 ms in the middle of the first frame, and a timer after that. */
#define NEAR_MISS                                                                                  \
    COLLIDERS                                                                                      \
    "scenes = { s = { every = (0.15, 'add ticks 1'); layers = ({ actor = 'fish'; at = (50, 50); "  \
    "},"                                                                                           \
    " { actor = 'fish'; at = (-30, 50);"                                                           \
    "   motion = { type = 'path'; points = ((-30, 50), (190, 50)); speed = 800; }; }," SPINNER     \
    "); }; };"

TEST(a_slow_machine_drops_steps_and_then_time_but_never_in_a_rehearsal)
{
    static const struct {
        int work_msec;
        bool rehearsal;
        int met, ticks, overloaded_frames;
    } runs[] = {
        {0, false, 2, 1, 0},
        {1000, true, 2, 1, 0},
        {1000, false, 0, 0, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        work_per_look_usec = runs[i].work_msec * USEC_PER_MSEC;
        g_autoptr(Player) player = play(NEAR_MISS, runs[i].rehearsal);
        player_skim(player, 0);
        player_skim(player, FRAME_USEC);
        assert_int_equal(status_of(player, "/counters/met"), runs[i].met);
        assert_int_equal(status_of(player, "/counters/ticks"), runs[i].ticks);
        assert_int_equal(status_of(player, "/overloaded_frames"), runs[i].overloaded_frames);
    }
}

TEST(an_overloaded_show_keeps_time_if_it_can_and_takes_touches_without_a_step)
{
    /* Enough for 13 of a frame's 24 steps. */
    work_per_look_usec = 4 * USEC_PER_MSEC;
    g_autoptr(Player) player = play(NEAR_MISS, false);
    player_skim(player, 0);
    player_skim(player, FRAME_USEC);
    assert_int_equal(status_of(player, "/overloaded_frames"), 1);
    assert_true(status_of(player, "/time") == usec_to_seconds(FRAME_USEC));
    player_tap(player, (Point){1, 1}, 2 * FRAME_USEC);
    assert_true(status_of(player, "/time") == usec_to_seconds(FRAME_USEC));
}

TEST(a_runaway_scene_is_thinned_out_until_it_ends)
{
    work_per_look_usec = 0;
    g_autoptr(Player) player =
        play(SMALL_STAGE
             "actors = { dot = { sprite = " RED_BLOCK "; }; };"
             "scenes = { s = { layers = ({ count = 500; every = (0.01, 'spawn dot'); }); }; };",
             false);
    player_skim(player, 0);
    player_skim(player, FRAME_USEC);
    assert_int_equal(player_object_count(player), 500 + 20 * 500);
    work_per_look_usec = 10 * USEC_PER_SEC;
    player_skim(player, 2 * FRAME_USEC);
    assert_int_equal(player_object_count(player), 500 + 64);
    work_per_look_usec = 0;
    player_skim(player, 3 * FRAME_USEC);
    assert_int_equal(player_object_count(player), 500 + 64);

    assert_true(player_send(player, "scene s", 3 * FRAME_USEC, NULL));
    player_skim(player, 4 * FRAME_USEC);
    assert_int_equal(player_object_count(player), 500 + 20 * 500);
}

TEST(unseen_wanderers_and_resting_colliders_save_up_no_work)
{
    static const char *const shows[] = {
        SMALL_STAGE "scenes = { s = { layers = ({ sprite = " RED_BLOCK "; detail = 'high';"
                    " motion = { type = 'wander'; }; }); }; };",
        COLLIDERS "scenes = { s = { layers = ({ actor = 'fish'; }); }; };",
    };
    work_per_look_usec = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(shows); i++) {
        g_autoptr(Player) player = play(shows[i], false);
        int64_t now_usec = 0;
        for (; now_usec < 20 * FRAME_USEC; now_usec += FRAME_USEC) {
            player_skim(player, now_usec);
            player_presented(player, now_usec, true);
        }
        player_skim(player, now_usec);
        assert_in_range(player_next_frame_usec(player) - now_usec, USEC_PER_SEC,
                        USEC_PER_SEC + FRAME_USEC);
    }
}

TEST(a_paused_show_goes_on_from_where_it_stood)
{
    work_per_look_usec = 0;
    g_autoptr(Player) player = play(STILL_SHOW, false);
    player_skim(player, USEC_PER_SEC / 10);
    player_set_paused(player, true, USEC_PER_SEC / 10);
    player_skim(player, 3600 * USEC_PER_SEC);
    player_set_paused(player, false, 7200 * USEC_PER_SEC);
    player_skim(player, 7200 * USEC_PER_SEC + USEC_PER_SEC / 10);
    assert_true(status_of(player, "/time") == 0.2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_machine_drops_steps_and_then_time_but_never_in_a_rehearsal),
        cmocka_unit_test(an_overloaded_show_keeps_time_if_it_can_and_takes_touches_without_a_step),
        cmocka_unit_test(a_runaway_scene_is_thinned_out_until_it_ends),
        cmocka_unit_test(unseen_wanderers_and_resting_colliders_save_up_no_work),
        cmocka_unit_test(a_paused_show_goes_on_from_where_it_stood),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
