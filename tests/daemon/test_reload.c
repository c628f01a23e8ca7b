/* Reloads: good, bad, at boot, and in the middle of a round. */
#include "kiosk.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define BROKEN_SHOW SMALL_STAGE "scenes = { shop = { backgrund = 'red'; }; };"
#define ROUND_SHOW(color)                                                                          \
    SMALL_STAGE "scenes = { round = { duration = 600; layers = (" GIFT "); };"                     \
                " rest = { background = '" color "'; }; };"

/* Of the top left pixel. */
static const char *screen_color(const Kiosk *kiosk)
{
    const char *const shot = scratch_path("shot.png");
    assert_int_equal(CTL(kiosk, "screenshot", shot).status, 0);
    return run_program((const char *[]){"convert", shot, "-alpha", "off", "-format",
                                        "%[hex:p{0,0}]", "info:", NULL})
        .out;
}

TEST(a_good_reload_keeps_the_scene_and_the_counters)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, STILL_SHOW);
    kiosk_ask(kiosk, "send add score 7");
    kiosk_ask(kiosk, "send scene back");
    assert_string_equal(screen_color(kiosk), "0000FF");

    kiosk_write(kiosk, SMALL_STAGE "counters = { score = 1; lives = 3; };"
                                   "scenes = { first = {}; back = { background = 'lime'; }; };");
    kill(kiosk->pid, SIGHUP);
    kiosk_await(kiosk, "/reloads", "1");
    assert_string_equal(screen_color(kiosk), "00FF00");
    assert_int_equal(kiosk_number(kiosk, "/counters/score"), 7);
    assert_int_equal(kiosk_number(kiosk, "/counters/lives"), 3);
    await(g_regex_match_simple("RELOADING=1\nMONOTONIC_USEC=\\d+\nREADY=1", kiosk_notices(kiosk), 0,
                               0));
}

#define FLAWED_SHOW(font)                                                                          \
    SMALL_STAGE "scenes = { shop = { layers = ({ sprite = { text = 'Hi'; font = '" font            \
                "'; }; }); }; };"

TEST(a_flawed_show_plays_at_boot_but_no_reload_brings_a_new_flaw)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, FLAWED_SHOW("Absent Grotesk 20"));
    assert_string_equal(kiosk_status(kiosk, "/state"), "playing");
    assert_contains(kiosk_status(kiosk, "/flaws/0"),
                    "show.conf:2: the font \"Absent Grotesk\" is missing");
    kiosk_write(kiosk, "\n" FLAWED_SHOW("Absent Grotesk 30"));
    assert_int_equal(CTL(kiosk, "reload").status, 0);
    kiosk_write(kiosk, FLAWED_SHOW("Sans 20"));
    assert_int_equal(CTL(kiosk, "reload").status, 0);
    assert_string_equal(kiosk_status(kiosk, "/flaws/0"), "null");
    kiosk_write(kiosk, FLAWED_SHOW("Absent Grotesk 20"));
    assert_contains(CTL(kiosk, "reload").err, "is missing");
    assert_int_equal(kiosk_number(kiosk, "/failed_reloads"), 1);
}

TEST(a_bad_reload_changes_nothing_and_says_where)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, MOVING_SHOW);
    kiosk_write(kiosk, BROKEN_SHOW);
    const Outcome refusal = CTL(kiosk, "reload");
    assert_int_equal(refusal.status, 1);
    assert_contains(refusal.err, "show.conf:2: ");
    assert_contains(refusal.err, "\"background\"");
    assert_contains(kiosk_log(kiosk), "show.conf:2: ");
    assert_contains(kiosk_status(kiosk, "/last_reload_error"), "show.conf:2: ");
    assert_true(g_str_has_suffix(kiosk_notices(kiosk), "READY=1\n"));

    unlink(kiosk->config);
    assert_int_equal(CTL(kiosk, "reload").status, 1);
    assert_string_equal(kiosk_status(kiosk, "/state"), "playing");
    kiosk_await_frames(kiosk, 3);

    kiosk_write(kiosk, MOVING_SHOW);
    assert_int_equal(CTL(kiosk, "reload").status, 0);
    assert_string_equal(kiosk_status(kiosk, "/last_reload_error"), "null");
}

TEST(a_show_that_is_broken_at_boot_gets_a_notice_until_it_is_mended)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, BROKEN_SHOW);
    assert_string_equal(kiosk_status(kiosk, "/state"), "error");
    assert_string_equal(screen_color(kiosk), "FFC94D");
    assert_int_equal(CTL(kiosk, "tap", "1", "1").status, 1);
    kill(kiosk->pid, SIGUSR1);

    /* What a mistake quotes is shown as text, whatever it holds. */
    kiosk_write(kiosk, "start = '{x} \\' \\\\ <b> \xf0\x90\x80\x80'; scenes = { a = {}; };");
    assert_int_equal(CTL(kiosk, "reload").status, 1);
    assert_string_equal(screen_color(kiosk), "FFC94D");

    kiosk_write(kiosk, STILL_SHOW);
    assert_int_equal(CTL(kiosk, "reload").status, 0);
    assert_string_equal(kiosk_status(kiosk, "/state"), "playing");
    assert_string_equal(screen_color(kiosk), "000000");
}

TEST(a_reload_waits_for_a_round_only_if_someone_is_playing_it)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, ROUND_SHOW("red"));
    assert_int_equal(CTL(kiosk, "reload").status, 0);
    assert_int_equal(kiosk_number(kiosk, "/reloads"), 1);

    kiosk_ask(kiosk, "tap 50 40");
    kiosk_write(kiosk, ROUND_SHOW("lime"));
    assert_contains(CTL(kiosk, "reload").out, "when the round");
    assert_string_equal(kiosk_status(kiosk, "/reload_pending"), "true");
    assert_int_equal(kiosk_number(kiosk, "/reloads"), 1);

    kiosk_ask(kiosk, "send scene rest");
    kiosk_await(kiosk, "/reloads", "2");
    assert_string_equal(screen_color(kiosk), "00FF00");
}

TEST(a_reload_may_turn_and_resize_the_screen)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, MOVING_SHOW);
    kiosk_write(kiosk, "display = { rotate = 270; }; stage = { size = (300, 120); };"
                       "scenes = { shop = { layers = (" GIFT ", " SPINNER "); }; };");
    assert_int_equal(CTL(kiosk, "reload").status, 0);
    kiosk_await(kiosk, "/display/rotate", "270");
    kiosk_await(kiosk, "/display/height", "300");
    kiosk_await_frames(kiosk, 3);
    kiosk_ask(kiosk, "tap 50 40");
    assert_int_equal(kiosk_number(kiosk, "/counters/score"), 1);
}

/* Opening a file waits while somebody else holds a lease on it. */
static int hold_file(const char *path)
{
    signal(SIGIO, SIG_IGN);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    assert_int_equal(fcntl(fd, F_SETLEASE, F_WRLCK), 0);
    return fd;
}

TEST(the_show_plays_on_during_a_slow_load)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, MOVING_SHOW);
    const int held = hold_file(kiosk->config);
    const int reloading = kiosk_connect(kiosk, "reload\n");
    await(fcntl(held, F_GETLEASE) != F_WRLCK);
    kiosk_await_frames(kiosk, 3);
    assert_int_equal(kiosk_number(kiosk, "/reloads"), 0);
    close(held);
    assert_contains(kiosk_read_line(reloading), "Reloaded");
    close(reloading);
}

TEST(a_waiting_show_is_dropped_before_the_next_is_loaded)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, ROUND_SHOW("red"));
    kiosk_await(kiosk, "/display/frames", "1");
    kiosk_ask(kiosk, "tap 50 40");
    kiosk_write(kiosk, ROUND_SHOW("lime"));
    assert_contains(kiosk_ask(kiosk, "reload"), "when the round");

    kiosk_write(kiosk, ROUND_SHOW("blue"));
    const int held = hold_file(kiosk->config);
    const int reloading = kiosk_connect(kiosk, "reload\n");
    await(fcntl(held, F_GETLEASE) != F_WRLCK);
    assert_string_equal(kiosk_status(kiosk, "/reload_pending"), "false");
    close(held);
    assert_contains(kiosk_read_line(reloading), "when the round");
    close(reloading);
    kiosk_ask(kiosk, "send scene rest");
    kiosk_await(kiosk, "/reloads", "1");
    assert_string_equal(screen_color(kiosk), "0000FF");
}

TEST(a_stop_in_the_middle_of_reloads_is_clean)
{
    Kiosk *const kiosk = *state;
    for (int delay_usec = 0; delay_usec < 8000; delay_usec += 2000) {
        kiosk_start(kiosk, MOVING_SHOW);
        const int reloading = kiosk_connect(kiosk, "reload\n");
        kill(kiosk->pid, SIGHUP);
        g_usleep(delay_usec);
        assert_int_equal(kiosk_stop(kiosk, SIGTERM), 0);
        close(reloading);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KIOSK_TEST(a_good_reload_keeps_the_scene_and_the_counters),
        KIOSK_TEST(a_flawed_show_plays_at_boot_but_no_reload_brings_a_new_flaw),
        KIOSK_TEST(a_bad_reload_changes_nothing_and_says_where),
        KIOSK_TEST(a_show_that_is_broken_at_boot_gets_a_notice_until_it_is_mended),
        KIOSK_TEST(a_reload_waits_for_a_round_only_if_someone_is_playing_it),
        KIOSK_TEST(a_reload_may_turn_and_resize_the_screen),
        KIOSK_TEST(the_show_plays_on_during_a_slow_load),
        KIOSK_TEST(a_waiting_show_is_dropped_before_the_next_is_loaded),
        KIOSK_TEST(a_stop_in_the_middle_of_reloads_is_clean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
