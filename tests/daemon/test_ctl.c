#include "rig.h"
#include "shows.h"

#include <sys/socket.h>
#include <unistd.h>

#include "daemon/request.h"

static void status_is_for_people_and_for_programs(void **state)
{
    Rig *rig = *state;
    rig_start(rig, STILL_SHOW("#f00"), NULL);
    const Outcome plain = RIG_CTL(rig, "STATUS");
    assert_int_equal(plain.status, 0);
    assert_true(g_regex_match_simple("^scene +shop$", plain.out, G_REGEX_MULTILINE, 0));
    assert_true(g_regex_match_simple("^counters +score: 0$", plain.out, G_REGEX_MULTILINE, 0));

    json_object *status = json_tokener_parse(RIG_CTL(rig, "status", "--json").out);
    const char *const keys[] = {"scene",       "counters", "frame_ms_median",  "frame_ms_p99",
                                "late_frames", "devices",  "last_reload_error"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        assert_true(json_object_object_get_ex(status, keys[i], NULL));
    json_object_put(status);
}

static void send_and_tap_have_happened_when_they_return(void **state)
{
    Rig *rig = *state;
    rig_start(rig, STILL_SHOW("#f00"), NULL);
    rig_await_number(rig, "/display/frames", 1);
    assert_int_equal(RIG_CTL(rig, "tap", "8", "8.5").status, 0);
    assert_int_equal(RIG_CTL(rig, "tap", "-8", "8").status, 0);
    assert_string_equal(rig_status(rig, "/counters/score"), "1");
    assert_int_equal(RIG_CTL(rig, "send", "add score 10").status, 0);
    assert_int_equal(RIG_CTL(rig, "send", "add", "score", "-3").status, 0);
    assert_string_equal(rig_status(rig, "/counters/score"), "8");

    const Outcome refused = RIG_CTL(rig, "send", "scene bakc");
    assert_int_equal(refused.status, 1);
    assert_contains(refused.err, "\"back\"");
}

static void bad_usage_needs_no_daemon(void **state)
{
    const Rig *rig = *state;
    assert_contains(RIG_CTL(rig, "relaod").err, "did you mean \"reload\"");
    const Outcome outcomes[] = {RUN_DIORAMA("ctl"),           RIG_CTL(rig, "dance"),
                                RIG_CTL(rig, "tap", "1"),     RIG_CTL(rig, "tap", "1", "nan"),
                                RIG_CTL(rig, "send"),         RIG_CTL(rig, "screenshot"),
                                RIG_CTL(rig, "status", "now")};
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++)
        assert_int_equal(outcomes[i].status, 2);
    assert_int_equal(RIG_CTL(rig, "status").status, 1);
}

static void a_screenshot_equals_a_render(void **state)
{
    Rig *rig = *state;
    rig_start(rig, STILL_SHOW("#f80"), &(RigOptions){.arguments = {"--size=641x479"}});
    const char *shot = scratch_path("shot.png"), *render = scratch_path("render.png");
    assert_int_equal(RIG_CTL(rig, "screenshot", shot).status, 0);
    assert_int_equal(RUN_DIORAMA("render", rig->config, "--size=641x479", "-o", render).status, 0);
    assert_int_equal(run_program((const char *[]){"cmp", shot, render, NULL}).status, 0);

    const Outcome unwritable = RIG_CTL(rig, "screenshot", rig->folder);
    assert_int_equal(unwritable.status, 1);
    assert_contains(unwritable.err, rig->folder);
}

static void events_stream_until_the_daemon_stops(void **state)
{
    Rig *rig = *state;
    rig_start(rig, STILL_SHOW("#f00"), NULL);
    const char *argv[] = {diorama_path(), "ctl", "events", "--socket", rig->socket, NULL};
    GPollFD output = {.events = G_IO_IN};
    assert_true(g_spawn_async_with_pipes(NULL, (char **)argv, NULL, 0, NULL, NULL, NULL, NULL,
                                         &output.fd, NULL, NULL));
    while (g_poll(&output, 1, 0) == 0)
        rig_ask(rig, "send emit hello");
    rig_ask(rig, "tap 40 40");
    rig_ask(rig, "send scene back");

    const char *line = rig_read_line(output.fd);
    assert_contains(line, "\"event\":\"emit\"");
    while (strstr(line, "hello"))
        line = rig_read_line(output.fd);
    assert_contains(line, "\"id\":null");
    assert_contains(rig_read_line(output.fd), "\"name\":\"back\"");
    assert_int_equal(rig_stop(rig, SIGTERM), 0);
    assert_null(rig_read_line(output.fd));
    close(output.fd);
}

static void silent_and_babbling_clients_shut_nobody_out(void **state)
{
    Rig *rig = *state;
    rig_start(rig, STAGE MOVING_SCENES, &(RigOptions){.arguments = {"--size=800x600"}});
    const int descriptors = rig_count_descriptors(rig->pid);
    int silent[100];
    for (size_t i = 0; i < G_N_ELEMENTS(silent); i++)
        silent[i] = rig_connect(rig, NULL);
    g_autofree char *endless = g_strnfill(3 * MAX_REQUEST_BYTES, 'x');
    assert_contains(rig_ask(rig, endless), "must be under");
    assert_contains(rig_ask(rig, "\xff\xfe"), "UTF-8");
    assert_contains(rig_ask(rig, ""), "there is no verb");

    /* One that never collects its screenshot holds up neither the frames nor, for long, the next.
     */
    const int stalled = rig_connect(rig, "screenshot");
    assert_contains(rig_read_line(stalled), "\"width\":800");
    rig_await_number(rig, "/frames", rig_number(rig, "/frames") + 5);
    assert_int_equal(rig_pixel(rig, 5, 5), 0xffffff);

    close(stalled);
    for (size_t i = 0; i < G_N_ELEMENTS(silent); i++)
        close(silent[i]);
    rig_ask(rig, "tap 0 0");
    assert_in_range(rig_count_descriptors(rig->pid), 0, descriptors + 1);
}

static void a_subscriber_that_never_reads_is_cut_off(void **state)
{
    Rig *rig = *state;
    rig_start(rig,
              STAGE "scenes = { shop = { layers = ({ count = 200; area = (0, 0, 64, 48);"
                    " every = (0.01, \"emit tick\"); }); }; };",
              NULL);
    const int deaf = rig_connect(rig, "events");
    rig_await_log(rig, "was cut off");
    close(deaf);
    assert_string_equal(rig_status(rig, "/state"), "playing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(status_is_for_people_and_for_programs),
        RIG_TEST(send_and_tap_have_happened_when_they_return),
        RIG_TEST(bad_usage_needs_no_daemon),
        RIG_TEST(a_screenshot_equals_a_render),
        RIG_TEST(events_stream_until_the_daemon_stops),
        RIG_TEST(silent_and_babbling_clients_shut_nobody_out),
        RIG_TEST(a_subscriber_that_never_reads_is_cut_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
