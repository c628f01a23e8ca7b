/* `diorama run`: starting, signals, sleeping and stopping. */
#include "kiosk.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

TEST(stops_cleanly_on_term_and_int)
{
    Kiosk *const kiosk = *state;
    const int signals[] = {SIGTERM, SIGINT};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        kiosk_start(kiosk, MOVING_SHOW);
        kiosk_await_frames(kiosk, 3);
        assert_int_equal(kiosk_stop(kiosk, signals[i]), 0);
        assert_contains(kiosk_notices(kiosk), "STOPPING=1");
        assert_int_not_equal(access(kiosk->socket, F_OK), 0);
    }
}

TEST(usr1_goes_round_the_scenes_and_usr2_logs_the_status)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, STILL_SHOW);
    kill(kiosk->pid, SIGUSR1);
    kiosk_await(kiosk, "/scene", "back");
    kill(kiosk->pid, SIGUSR2);
    await(strstr(kiosk_log(kiosk), "\"scene\":\"back\""));
    kill(kiosk->pid, SIGUSR1);
    kiosk_await(kiosk, "/scene", "shop");
}

TEST(a_still_scene_draws_nothing_sleeps_and_writes_nothing)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, STILL_SHOW);
    kiosk_await(kiosk, "/display/frames", "1");
    const int64_t wakes = kiosk_vital(kiosk, "voluntary_ctxt_switches");
    const int64_t start_usec = g_get_monotonic_time();
    g_usleep(G_USEC_PER_SEC);
    const int64_t woken = kiosk_vital(kiosk, "voluntary_ctxt_switches") - wakes;
    /* It may still have been finishing with the last request. */
    assert_in_range(woken, 0, 3 + 2 * (g_get_monotonic_time() - start_usec) / G_USEC_PER_SEC);
    assert_int_equal(kiosk_number(kiosk, "/frames"), 1);
    assert_true(g_ascii_strtod(kiosk_status(kiosk, "/time"), NULL) >= 1);
    assert_int_not_equal(access(kiosk->state, F_OK), 0);
}

TEST(a_sleeping_scene_still_ends_on_time)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk,
                SMALL_STAGE "scenes = { a = {}; b = { duration = 0.5; on_end = 'scene a'; }; };");
    const int events = kiosk_connect(kiosk, "events\n");
    assert_string_equal(kiosk_read_line(events), "{}");
    kiosk_ask(kiosk, "send scene b");
    /* Only reading from here on: a request would wake it. */
    const double began = kiosk_await_event(events, "\"scene\",\"name\":\"b\"");
    const double ended = kiosk_await_event(events, "\"scene\",\"name\":\"a\"");
    assert_float_equal((float)(ended - began), 0.5F, 1e-3F);
    close(events);
}

TEST(feeds_the_watchdog)
{
    Kiosk *const kiosk = *state;
    g_setenv("WATCHDOG_USEC", "300000", true);
    kiosk_start(kiosk, STILL_SHOW);
    g_unsetenv("WATCHDOG_USEC");
    await(strstr(kiosk_notices(kiosk), "WATCHDOG=1\nWATCHDOG=1\nWATCHDOG=1\n"));
}

TEST(the_socket_is_private_and_has_one_owner)
{
    Kiosk *const kiosk = *state;
    const mode_t old_mask = umask(0);
    kiosk_start(kiosk, STILL_SHOW);
    umask(old_mask);
    struct stat file;
    assert_int_equal(stat(kiosk->socket, &file), 0);
    assert_int_equal(file.st_mode & 0777, 0660);

    const Outcome second =
        RUN_DIORAMA("run", kiosk->config, "--display", "headless", "--socket", kiosk->socket);
    assert_int_equal(second.status, 1);
    assert_contains(second.err, "already running");
    assert_string_equal(kiosk_status(kiosk, "/scene"), "shop");

    kiosk_stop(kiosk, SIGKILL);
    kiosk_start(kiosk, NULL);
    assert_string_equal(kiosk_status(kiosk, "/scene"), "shop");
}

TEST(bad_usage_and_a_file_in_the_sockets_place_are_refused)
{
    const Kiosk *const kiosk = *state;
    kiosk_write(kiosk, STILL_SHOW);
    assert_int_equal(RUN_DIORAMA("run", kiosk->config, "--display", "x11").status, 2);
    assert_int_equal(RUN_DIORAMA("run", kiosk->config, "--size", "80x60").status, 2);
    const Outcome clash =
        RUN_DIORAMA("run", kiosk->config, "--display", "headless", "--socket", kiosk->config);
    assert_int_equal(clash.status, 1);
    assert_int_equal(RUN_DIORAMA("check", kiosk->config).status, 0);
    const Outcome scene = RUN_DIORAMA("run", kiosk->config, "--display", "headless", "--socket",
                                      kiosk->socket, "--scene", "shpo");
    assert_int_equal(scene.status, 1);
    assert_contains(scene.err, "did you mean \"shop\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KIOSK_TEST(stops_cleanly_on_term_and_int),
        KIOSK_TEST(usr1_goes_round_the_scenes_and_usr2_logs_the_status),
        KIOSK_TEST(a_still_scene_draws_nothing_sleeps_and_writes_nothing),
        KIOSK_TEST(a_sleeping_scene_still_ends_on_time),
        KIOSK_TEST(feeds_the_watchdog),
        KIOSK_TEST(the_socket_is_private_and_has_one_owner),
        KIOSK_TEST(bad_usage_and_a_file_in_the_sockets_place_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
