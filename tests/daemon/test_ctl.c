/* `diorama ctl`, and clients that behave badly. */
#include "kiosk.h"

#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/request.h"

TEST(status_reads_well_and_parses)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, STILL_SHOW);
    assert_contains(CTL(kiosk, "status").out, "\nscene              shop\n");
    json_object *const status = json_tokener_parse(CTL(kiosk, "STATUS", "--json").out);
    static const char *const keys[] = {
        "scene",       "counters", "frame_ms_median",  "frame_ms_p99",
        "late_frames", "devices",  "last_reload_error"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        assert_true(json_object_object_get_ex(status, keys[i], NULL));
    json_object_put(status);
}

TEST(taps_and_actions_reach_the_show_and_the_event_stream)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, STILL_SHOW);
    kiosk_await(kiosk, "/display/frames", "1");
    const int events = kiosk_connect(kiosk, "events\n");
    assert_string_equal(kiosk_read_line(events), "{}");

    assert_int_equal(CTL(kiosk, "tap", "50", "40").status, 0);
    assert_contains(kiosk_read_line(events), "\"event\":\"tap\",\"x\":50,\"y\":40,\"id\":1}");
    assert_int_equal(CTL(kiosk, "tap", "-5", "40").status, 0);
    assert_contains(kiosk_read_line(events), "\"x\":-5,\"y\":40,\"id\":null}");
    assert_int_equal(CTL(kiosk, "send", "add", "score", "-3").status, 0);
    assert_int_equal(kiosk_number(kiosk, "/counters/score"), -2);
    assert_int_equal(CTL(kiosk, "send", "scene back").status, 0);
    assert_contains(kiosk_read_line(events), "\"event\":\"scene\",\"name\":\"back\"}");
    close(events);
}

TEST(a_screenshot_equals_a_render)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, "display = { rotate = 90; };" STILL_SHOW);
    const char *const shot = scratch_path("shot.png"), *const render = scratch_path("render.png");
    assert_int_equal(CTL(kiosk, "screenshot", shot).status, 0);
    assert_int_equal(RUN_DIORAMA("render", kiosk->config, "-o", render).status, 0);
    assert_int_equal(run_program((const char *[]){"cmp", shot, render, NULL}).status, 0);
    assert_int_equal(CTL(kiosk, "screenshot", "/no/such/folder.png").status, 1);
}

TEST(mistakes_say_what_would_be_right)
{
    Kiosk *const kiosk = *state;
    assert_contains(CTL(kiosk, "status").err, "not running");
    kiosk_start(kiosk, STILL_SHOW);
    const struct {
        Outcome outcome;
        int status;
        const char *hint;
    } mistakes[] = {
        {CTL(kiosk, "staus"), 2, "did you mean \"status\""},
        {CTL(kiosk, "tap", "1"), 2, "X and Y"},
        {CTL(kiosk, "tap", "nan", "1"), 2, "X and Y"},
        {CTL(kiosk, "screenshot"), 2, "FILE"},
        {CTL(kiosk, "send"), 2, "needs an action"},
        {CTL(kiosk, "send", "scene bakc"), 1, "\"back\""},
        {CTL(kiosk, "send", "add scroe 1"), 1, "\"score\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        assert_int_equal(mistakes[i].outcome.status, mistakes[i].status);
        assert_contains(mistakes[i].outcome.err, mistakes[i].hint);
    }
}

TEST(silent_babbling_and_deaf_clients_stop_nothing)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, "stage = { size = (1000, 1000); };"
                       "scenes = { s = { layers = (" SPINNER "); }; };");
    int silent[100];
    for (size_t i = 0; i < G_N_ELEMENTS(silent); i++)
        silent[i] = kiosk_connect(kiosk, i % 2 ? "" : "sta");
    const int deaf = kiosk_connect(kiosk, "screenshot\n");
    g_autofree char *babble = g_strnfill(4 * (size_t)MAX_REQUEST_BYTES, 'x');
    const int babbler = kiosk_connect(kiosk, babble);
    assert_contains(kiosk_read_line(babbler), "\"error\"");
    assert_contains(kiosk_ask(kiosk, "send \xff\xfe"), "UTF-8");
    close(kiosk_connect(kiosk, "reload\n"));

    kiosk_await_frames(kiosk, 10);
    kiosk_await(kiosk, "/reloads", "1");
    assert_int_equal(CTL(kiosk, "screenshot", scratch_path("after.png")).status, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(silent); i++)
        close(silent[i]);
    close(deaf);
    close(babbler);
}

TEST(no_crowd_of_clients_locks_the_socket)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, "stage = { size = (1000, 1000); }; scenes = { s = {}; };");
    static const char *const requests[] = {"", "sta", "events\n", "screenshot\n", "reload\n"};
    for (size_t kind = 0; kind < G_N_ELEMENTS(requests); kind++) {
        int crowd[300];
        for (size_t i = 0; i < G_N_ELEMENTS(crowd); i++) {
            crowd[i] = kiosk_connect(kiosk, "");
            send(crowd[i], requests[kind], strlen(requests[kind]), MSG_NOSIGNAL);
        }
        assert_string_equal(kiosk_status(kiosk, "/scene"), "s");
        for (size_t i = 0; i < G_N_ELEMENTS(crowd); i++)
            close(crowd[i]);
    }
}

TEST(a_follower_that_stops_reading_is_cut_off)
{
    Kiosk *const kiosk = *state;
    kiosk_start(kiosk, SMALL_STAGE "scenes = { s = { layers = (" SPINNER ", { count = 200;"
                                   " every = (0.01, 'emit tick'); }); }; };");
    const int deaf = kiosk_connect(kiosk, "events\n");
    await(strstr(kiosk_log(kiosk), "cut off"));
    kiosk_await_frames(kiosk, 3);
    close(deaf);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KIOSK_TEST(status_reads_well_and_parses),
        KIOSK_TEST(taps_and_actions_reach_the_show_and_the_event_stream),
        KIOSK_TEST(a_screenshot_equals_a_render),
        KIOSK_TEST(mistakes_say_what_would_be_right),
        KIOSK_TEST(silent_babbling_and_deaf_clients_stop_nothing),
        KIOSK_TEST(no_crowd_of_clients_locks_the_socket),
        KIOSK_TEST(a_follower_that_stops_reading_is_cut_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
