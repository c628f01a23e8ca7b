#include "rig.h"
#include "shows.h"

#include <unistd.h>

#define CARD_BACKGROUND 0x1b2233
#define GAME(color)                                                                                \
    STAGE "scenes = { " SCENE("shop", color, "") SCENE("round", color, "duration = 600;") " };\n"

static void a_good_reload_keeps_counters_and_scene(void **state)
{
    Rig *rig = *state;
    rig_start(rig, GAME("#f00"), NULL);
    rig_ask(rig, "send set score 7");
    rig_ask(rig, "send scene round");
    rig_write(rig, GAME("#0f0"));
    assert_int_equal(RIG_CTL(rig, "reload").status, 0);
    assert_int_equal(rig_pixel(rig, 40, 40), 0x00ff00);
    assert_string_equal(rig_status(rig, "/counters/score"), "7");
    assert_string_equal(rig_status(rig, "/scene"), "round");
}

static void a_bad_reload_changes_nothing_and_says_why(void **state)
{
    Rig *rig = *state;
    rig_start(rig, STILL_SHOW("#f00"), NULL);
    rig_write(rig, BROKEN_SHOW);
    kill(rig->pid, SIGHUP);
    rig_await_notice(rig, "RELOADING=1\nMONOTONIC_USEC=");
    rig_await_notice(rig, "READY=1");
    rig_await_log(rig, "show.conf:2: ");

    const Outcome outcome = RIG_CTL(rig, "reload");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "show.conf:2: ");
    assert_contains(rig_status(rig, "/last_reload_error"), "backgrond");
    assert_int_equal(rig_pixel(rig, 40, 40), 0xff0000);

    unlink(rig->config);
    assert_contains(rig_ask(rig, "reload"), "No such file");
    rig_write(rig, STILL_SHOW("#0f0"));
    kill(rig->pid, SIGHUP);
    rig_await(rig, "/reloads", "1");
    assert_string_equal(rig_status(rig, "/last_reload_error"), "null");
    assert_string_equal(rig_status(rig, "/failed_reloads"), "3");
}

static void begin_round(Rig *rig)
{
    rig_start(rig, GAME("#f00"), &(RigOptions){.arguments = {"--scene=round"}});
    rig_ask(rig, "tap 8 8");
    rig_write(rig, GAME("#0f0"));
    const Outcome outcome = RIG_CTL(rig, "reload");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "when the round");
    assert_string_equal(rig_status(rig, "/reload_pending"), "true");
}

static void a_reload_waits_for_the_round_and_the_last_good_one_wins(void **state)
{
    Rig *rig = *state;
    begin_round(rig);
    rig_write(rig, GAME("#00f"));
    rig_ask(rig, "reload");
    rig_write(rig, BROKEN_SHOW);
    assert_int_equal(RIG_CTL(rig, "reload").status, 1);
    assert_int_equal(rig_pixel(rig, 40, 40), 0xff0000);

    rig_ask(rig, "send scene shop");
    rig_await(rig, "/reload_pending", "false");
    assert_int_equal(rig_pixel(rig, 40, 40), 0x0000ff);
}

static void a_reload_waits_a_minute_at_most(void **state)
{
    if (!g_getenv("DIORAMA_SOAK"))
        skip();
    Rig *rig = *state;
    begin_round(rig);
    rig_await(rig, "/reloads", "1");
    assert_in_range(rig_number(rig, "/uptime_seconds"), 60, 70);
}

static void a_new_size_and_rotation_are_in_place_when_it_returns(void **state)
{
    Rig *rig = *state;
    rig_start(rig, STAGE MOVING_SCENES, NULL);
    rig_ask(rig, "send set score 7");
    rig_write(rig, "stage = { size = (200, 100); }; display = { rotate = 90; };\n" MOVING_SCENES);
    assert_int_equal(RIG_CTL(rig, "reload").status, 0);
    assert_int_equal(rig_pixel(rig, 95, 5), 0xffffff);
    assert_string_equal(rig_status(rig, "/display/height"), "200");
    assert_string_equal(rig_status(rig, "/counters/score"), "7");
    rig_await_number(rig, "/frames", rig_number(rig, "/frames") + 3);
}

static void a_burst_of_requests_is_answered_and_ends_on_the_last_file(void **state)
{
    Rig *rig = *state;
    rig_start(rig, STILL_SHOW("#f00"), NULL);
    int clients[10];
    for (size_t i = 0; i < G_N_ELEMENTS(clients); i++) {
        kill(rig->pid, SIGHUP);
        clients[i] = rig_connect(rig, "reload");
    }
    close(rig_connect(rig, "reload"));
    rig_write(rig, STILL_SHOW("#0f0"));
    assert_contains(rig_ask(rig, "reload"), "Reloaded");
    assert_int_equal(rig_pixel(rig, 40, 40), 0x00ff00);
    for (size_t i = 0; i < G_N_ELEMENTS(clients); i++) {
        assert_non_null(rig_read_line(clients[i]));
        close(clients[i]);
    }
    kill(rig->pid, SIGHUP);
}

static void a_broken_show_at_boot_gets_a_card_and_waits(void **state)
{
    Rig *rig = *state;
    rig_start(rig, NULL, &(RigOptions){.arguments = {"--size=320x240", "--scene=back"}});
    assert_string_equal(rig_status(rig, "/state"), "error");
    assert_int_equal(rig_pixel(rig, 2, 120), CARD_BACKGROUND);
    assert_int_equal(RIG_CTL(rig, "send", "scene shop").status, 1);
    kill(rig->pid, SIGUSR1);

    /* What the message quotes is neither configuration, nor a {value}, nor markup. */
    rig_write(rig,
              "scenes = { a = { background = \"{x} }} \\\" \\\\ <b> @include /* \xf4\x8f\xbf\xbd\";"
              " }; };");
    assert_contains(rig_ask(rig, "reload"), "{x}");
    assert_int_equal(rig_pixel(rig, 2, 120), CARD_BACKGROUND);

    rig_write(rig, STILL_SHOW("#f00"));
    assert_int_equal(RIG_CTL(rig, "reload").status, 0);
    assert_string_equal(rig_status(rig, "/state"), "playing");
    assert_int_equal(rig_pixel(rig, 2, 120), 0x0000ff);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_good_reload_keeps_counters_and_scene),
        RIG_TEST(a_bad_reload_changes_nothing_and_says_why),
        RIG_TEST(a_reload_waits_for_the_round_and_the_last_good_one_wins),
        RIG_TEST(a_reload_waits_a_minute_at_most),
        RIG_TEST(a_new_size_and_rotation_are_in_place_when_it_returns),
        RIG_TEST(a_burst_of_requests_is_answered_and_ends_on_the_last_file),
        RIG_TEST(a_broken_show_at_boot_gets_a_card_and_waits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
