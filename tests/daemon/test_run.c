#include "rig.h"
#include "shows.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

static void it_stops_cleanly(void **state)
{
    Rig *rig = *state;
    for (int i = 0; i < 2; i++) {
        rig_start(rig, STAGE MOVING_SCENES, NULL);
        rig_await_number(rig, "/display/frames", 3);
        assert_int_equal(rig_stop(rig, i ? SIGINT : SIGTERM), 0);
        rig_await_notice(rig, "STOPPING=1");
        assert_int_equal(access(rig->socket, F_OK), -1);
    }
}

static void usr1_skips_and_usr2_logs(void **state)
{
    Rig *rig = *state;
    rig_start(rig, STILL_SHOW("#f00"), NULL);
    kill(rig->pid, SIGUSR1);
    rig_await(rig, "/scene", "back");
    assert_int_equal(rig_pixel(rig, 40, 40), 0x0000ff);
    kill(rig->pid, SIGUSR2);
    rig_await_log(rig, "\"scene\":\"back\"");
    kill(rig->pid, SIGPIPE);
    kill(rig->pid, SIGUSR1);
    rig_await(rig, "/scene", "shop");
}

static void options_choose_scene_size_and_rotation(void **state)
{
    Rig *rig = *state;
    rig_start(rig, STILL_SHOW("#f00"),
              &(RigOptions){.arguments = {"--scene=back", "--size=96x128", "--rotate=90"}});
    assert_int_equal(rig_pixel(rig, 90, 5), 0xffffff);
    assert_int_equal(rig_pixel(rig, 5, 120), 0x0000ff);
}

static void bad_options_are_refused(void **state)
{
    const Rig *rig = *state;
    rig_write(rig, STILL_SHOW("#f00"));
    assert_int_equal(RUN_DIORAMA("run", "--display", "hdmi").status, 2);
    assert_int_equal(RUN_DIORAMA("run", "--size", "8x8").status, 2);
    const Outcome outcome = RUN_DIORAMA("run", rig->config, "--display=headless", "--scene=shpo",
                                        "--socket", rig->socket, "--state", rig->state);
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "did you mean \"shop\"");
}

static void a_still_scene_sleeps_and_writes_nothing(void **state)
{
    Rig *rig = *state;
    rig_start(rig, STILL_SHOW("#f00") "hours = { open = \"mon-sun 00:00-24:00\"; };",
              &(RigOptions){.environment = {"WATCHDOG_USEC=30000000"}});
    rig_await_number(rig, "/display/frames", 1);
    g_usleep(300 * USEC_PER_MSEC);
    const int64_t start_usec = g_get_monotonic_time();
    const int64_t sleeps = rig_process_figure(rig->pid, "voluntary_ctxt_switches");
    g_usleep(1500 * USEC_PER_MSEC);
    const int64_t wakes = rig_process_figure(rig->pid, "voluntary_ctxt_switches") - sleeps;
    assert_in_range(wakes, 0, 2 * (g_get_monotonic_time() - start_usec) / USEC_PER_SEC);
    assert_int_equal(rig_number(rig, "/frames"), 1);
    assert_true(rig_number(rig, "/time") > 1.5);
    assert_int_equal(access(rig->state, F_OK), -1);
}

static void the_cap_limits_frames_but_not_time(void **state)
{
    Rig *rig = *state;
    rig_start(rig, "stage = { size = (64, 48); fps = 10; };\n" MOVING_SCENES, NULL);
    const int64_t start_usec = g_get_monotonic_time();
    const double first = rig_number(rig, "/frames");
    rig_await_number(rig, "/frames", first + 9);
    assert_true(g_get_monotonic_time() - start_usec > 750 * USEC_PER_MSEC);
    assert_true(rig_number(rig, "/time") > 0.75);
}

static void a_stall_is_counted_and_the_watchdog_is_fed_again(void **state)
{
    Rig *rig = *state;
    rig_start(rig, STAGE MOVING_SCENES, &(RigOptions){.environment = {"WATCHDOG_USEC=300000"}});
    rig_await_number(rig, "/frames", 5);
    const double late = rig_number(rig, "/late_frames");
    kill(rig->pid, SIGSTOP);
    g_usleep(200 * USEC_PER_MSEC);
    kill(rig->pid, SIGCONT);
    for (int i = 0; i < 3; i++)
        rig_await_notice(rig, "WATCHDOG=1");
    assert_true(rig_number(rig, "/late_frames") > late);
    assert_true(rig_number(rig, "/frame_ms_max") >= rig_number(rig, "/frame_ms_median"));
    assert_true(rig_number(rig, "/frame_ms_median") > 0);
}

static Outcome run_second(const Rig *rig, const char *socket)
{
    return RUN_DIORAMA("run", rig->config, "--display=headless", "--socket", socket, "--state",
                       rig->state);
}

static void the_socket_is_private_and_is_never_stolen(void **state)
{
    Rig *rig = *state;
    const mode_t old_mask = umask(0);
    rig_start(rig, STILL_SHOW("#f00"), NULL);
    umask(old_mask);
    struct stat file;
    assert_int_equal(stat(rig->socket, &file), 0);
    assert_int_equal(file.st_mode & 0777, 0660);

    const Outcome second = run_second(rig, rig->socket);
    assert_int_equal(second.status, 1);
    assert_contains(second.err, "already running");
    assert_string_equal(rig_status(rig, "/scene"), "shop");
    assert_contains(run_second(rig, rig->config).err, "not a socket");

    rig_stop(rig, SIGKILL);
    assert_contains(RIG_CTL(rig, "status").err, "not running");
    rig_start(rig, NULL, NULL);
    assert_string_equal(rig_status(rig, "/scene"), "shop");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(it_stops_cleanly),
        RIG_TEST(usr1_skips_and_usr2_logs),
        RIG_TEST(options_choose_scene_size_and_rotation),
        RIG_TEST(bad_options_are_refused),
        RIG_TEST(a_still_scene_sleeps_and_writes_nothing),
        RIG_TEST(the_cap_limits_frames_but_not_time),
        RIG_TEST(a_stall_is_counted_and_the_watchdog_is_fed_again),
        RIG_TEST(the_socket_is_private_and_is_never_stolen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
