/* Opening hours and campaigns. */
#include "../world/rig.h"
#include "kiosk.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/wall_clock.h"
#include "daemon/schedule.h"

#define SCENES                                                                                     \
    "scenes = { shop = { layers = (" GIFT ", " SPINNER "); }; sale = { background = 'red'; }; };"

static Plan plan_at(const Show *show, const char *utc, bool trusted)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(utc, NULL);
    return schedule_plan(&show->hours, (time_t)g_date_time_to_unix(time), trusted);
}

TEST(hours_follow_the_clocks_face_past_midnight_and_through_daylight_saving)
{
    g_autoptr(Show) show =
        rig_load("hours = { open = ('mon-fri 09:00-18:00', 'sat 10:00-04:00'); };" SCENES);
    static const struct {
        const char *utc;
        bool open;
    } moments[] = {
        {"2027-03-26T07:59:59Z", false},
        {"2027-03-26T08:00:00Z", true},
        {"2027-03-26T16:59:59Z", true},
        {"2027-03-26T17:00:00Z", false},
        /* Saturday night, when the clocks go forward, and the Monday after. */
        {"2027-03-28T01:59:59Z", true},
        {"2027-03-28T02:00:00Z", false},
        {"2027-03-29T06:59:59Z", false},
        {"2027-03-29T07:00:00Z", true},
        /* The night that they go back. */
        {"2027-10-31T02:59:59Z", true},
        {"2027-10-31T03:00:00Z", false},
    };
    g_setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", true);
    for (size_t i = 0; i < G_N_ELEMENTS(moments); i++) {
        if (plan_at(show, moments[i].utc, true).open != moments[i].open)
            fail_msg("wrong at %s", moments[i].utc);
        assert_true(plan_at(show, moments[i].utc, false).open);
    }
}

TEST(a_campaign_includes_both_its_days_and_needs_a_trusted_clock)
{
    g_autoptr(Show) show = rig_load("hours = { campaigns = ({ from = '2027-02-06'; to = "
                                    "'2027-02-20'; start = 'sale'; }); };" SCENES);
    g_setenv("TZ", "CST-8", true);
    assert_int_equal(plan_at(show, "2027-02-05T15:59:59Z", true).campaign_scene, -1);
    assert_int_equal(plan_at(show, "2027-02-05T16:00:00Z", true).campaign_scene, 1);
    assert_int_equal(plan_at(show, "2027-02-20T15:59:59Z", true).campaign_scene, 1);
    assert_int_equal(plan_at(show, "2027-02-20T16:00:00Z", true).campaign_scene, -1);
    assert_int_equal(plan_at(show, "2027-02-10T00:00:00Z", false).campaign_scene, -1);
}

TEST(a_clock_is_trusted_only_on_evidence)
{
    const int64_t now = 1800000000, hour = 3600;
    assert_false(wall_clock_judge(&(ClockEvidence){.now_seconds = now}));
    assert_true(wall_clock_judge(&(ClockEvidence){now, .confirmed = true}));
    assert_false(wall_clock_judge(&(ClockEvidence){60, .battery_seconds = 60, .confirmed = true}));
    assert_true(wall_clock_judge(&(ClockEvidence){now, .battery_seconds = now + 5}));
    assert_false(wall_clock_judge(&(ClockEvidence){now, .battery_seconds = 60}));
    assert_false(wall_clock_judge(&(ClockEvidence){now, .battery_seconds = now + 8 * hour}));
    assert_true(wall_clock_judge(&(ClockEvidence){now, now + 8 * hour, 8 * hour, false}));
}

static const char *clock_file(const Kiosk *kiosk)
{
    g_autofree char *path = g_strconcat(kiosk->socket, ".clock", NULL);
    return g_intern_string(path);
}

static bool is_trusted_after_restart(Kiosk *kiosk)
{
    assert_int_equal(kiosk_stop(kiosk, SIGTERM), 0);
    kiosk_start(kiosk, NULL);
    return g_str_equal(kiosk_status(kiosk, "/hours/clock_trusted"), "true");
}

TEST(a_vouched_clock_outlives_a_restart_but_not_a_boot)
{
    Kiosk *const kiosk = *state;
    /* A machine with a battery clock or a time service needs nobody's word. */
    const bool has_evidence = wall_clock_is_trusted();
    kiosk_start(kiosk, STILL_SHOW);
    assert_int_equal(is_trusted_after_restart(kiosk), has_evidence);
    assert_contains(CTL(kiosk, "trust-clock").out, "trusted until the next boot");
    assert_true(is_trusted_after_restart(kiosk));
    g_file_set_contents(clock_file(kiosk), "[another boot]\nboot_usec=1\nconfirmed=true\n", -1,
                        NULL);
    assert_int_equal(is_trusted_after_restart(kiosk), has_evidence);
}

/* In the daemon that this program can also be: the file that says how far its clock is set on. */
static const char *lead_path;

gint64 g_get_real_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    g_autofree char *lead = NULL;
    if (lead_path && g_file_get_contents(lead_path, &lead, NULL, NULL))
        now.tv_sec += (time_t)g_ascii_strtoll(lead, NULL, 10);
    return (gint64)now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000;
}

/* Of a day that is next week, so that the clock has always been stepped. */
static void set_hour(const Kiosk *kiosk, int hour)
{
    const int now = (int)(g_get_real_time() / G_USEC_PER_SEC % 86400);
    g_autofree char *lead = g_strdup_printf("%d", 7 * 86400 + hour * 3600 - now);
    g_autofree char *path = g_strconcat(kiosk->config, ".lead", NULL);
    assert_true(g_file_set_contents(path, lead, -1, NULL));
}

static void start_at(Kiosk *kiosk, int hour, const char *show)
{
    g_setenv("TZ", "UTC0", true);
    set_hour(kiosk, hour);
    kiosk_start_self(kiosk, show);
    assert_int_equal(CTL(kiosk, "trust-clock").status, 0);
}

TEST(setting_the_clock_is_evidence_whether_or_not_the_daemon_is_running)
{
    Kiosk *const kiosk = *state;
    kiosk_start_self(kiosk, STILL_SHOW);
    set_hour(kiosk, 12);
    assert_string_equal(kiosk_status(kiosk, "/hours/clock_trusted"), "true");
    assert_true(is_trusted_after_restart(kiosk));

    unlink(clock_file(kiosk));
    assert_int_equal(is_trusted_after_restart(kiosk), wall_clock_is_trusted());
    assert_int_equal(kiosk_stop(kiosk, SIGTERM), 0);
    set_hour(kiosk, 13);
    kiosk_start(kiosk, NULL);
    assert_string_equal(kiosk_status(kiosk, "/hours/clock_trusted"), "true");
}

#define NINE_TO_SIX "hours = { open = 'mon-sun 09:00-18:00'; };"

TEST(a_closed_show_does_not_move_and_a_reload_can_open_it)
{
    Kiosk *const kiosk = *state;
    start_at(kiosk, 17, SMALL_STAGE NINE_TO_SIX SCENES);
    kiosk_await_frames(kiosk, 3);
    set_hour(kiosk, 18);
    kiosk_await(kiosk, "/state", "closed");
    kiosk_await(kiosk, "/display/state", "off");
    const char *const frames = kiosk_status(kiosk, "/frames");
    const char *const time = kiosk_status(kiosk, "/time");

    kill(kiosk->pid, SIGUSR1);
    assert_contains(kiosk_ask(kiosk, "tap 1 1"), "error");
    assert_int_equal(CTL(kiosk, "screenshot", scratch_path("night.png")).status, 0);
    assert_string_equal(kiosk_ask(kiosk, "send add score 4"), "{}");
    assert_int_equal(CTL(kiosk, "reload").status, 0);
    assert_string_equal(kiosk_status(kiosk, "/frames"), frames);
    assert_string_equal(kiosk_status(kiosk, "/time"), time);
    assert_string_equal(kiosk_status(kiosk, "/scene"), "shop");

    kiosk_write(kiosk, SMALL_STAGE "hours = { open = 'mon-sun 09:00-19:00'; };" SCENES);
    assert_int_equal(CTL(kiosk, "reload").status, 0);
    kiosk_await(kiosk, "/display/state", "on");
    kiosk_await_frames(kiosk, 3);
    assert_int_equal(kiosk_number(kiosk, "/counters/score"), 4);
}

TEST(closing_waits_for_a_round)
{
    Kiosk *const kiosk = *state;
    start_at(kiosk, 17,
             SMALL_STAGE NINE_TO_SIX "scenes = { round = { duration = 600; }; rest = {}; };");
    kiosk_await(kiosk, "/display/frames", "1");
    kiosk_ask(kiosk, "tap 1 1");
    set_hour(kiosk, 18);
    /* This has it look at the clock. */
    assert_contains(kiosk_ask(kiosk, "trust-clock"), " 18:0");
    assert_string_equal(kiosk_ask(kiosk, "tap 1 1"), "{}");
    assert_string_equal(kiosk_status(kiosk, "/state"), "playing");
    kiosk_ask(kiosk, "send scene rest");
    kiosk_await(kiosk, "/state", "closed");
}

TEST(closing_and_a_reload_wait_for_a_winner_in_an_untimed_scene)
{
    Kiosk *const kiosk = *state;
    start_at(kiosk, 17,
             SMALL_STAGE NINE_TO_SIX
             "prizes = { pool = ({ name = 'tea'; weight = 1; scene = 'won'; }); };"
             "scenes = { rest = { on_tap = 'draw pool'; };"
             " won = { idle = 600; layers = ({ sprite = { text = '{prize_code}'; }; }); }; };");
    kiosk_await(kiosk, "/display/frames", "1");
    kiosk_ask(kiosk, "tap 1 1");
    kiosk_await(kiosk, "/scene", "won");
    set_hour(kiosk, 18);
    kiosk_ask(kiosk, "trust-clock");
    assert_contains(kiosk_ask(kiosk, "reload"), "takes over when");
    assert_string_equal(kiosk_status(kiosk, "/state"), "playing");
    kiosk_await(kiosk, "/display/frames", "2");
    kiosk_ask(kiosk, "send scene rest");
    kiosk_await(kiosk, "/state", "closed");
    assert_int_equal(kiosk_number(kiosk, "/reloads"), 1);
}

TEST(the_day_begins_with_its_campaign)
{
    Kiosk *const kiosk = *state;
    start_at(
        kiosk, 12,
        SMALL_STAGE
        "hours = { open = 'mon-sun 09:00-18:00';"
        " campaigns = ({ from = '2025-01-01'; to = '2099-01-01'; start = 'sale'; }); };" SCENES);
    kiosk_await(kiosk, "/scene", "sale");
    kiosk_ask(kiosk, "send scene shop");
    set_hour(kiosk, 8);
    kiosk_await(kiosk, "/state", "closed");
    assert_string_equal(kiosk_status(kiosk, "/scene"), "shop");
    set_hour(kiosk, 9);
    kiosk_await(kiosk, "/state", "playing");
    assert_string_equal(kiosk_status(kiosk, "/scene"), "sale");

    kiosk_write(kiosk, SMALL_STAGE SCENES);
    assert_int_equal(CTL(kiosk, "reload").status, 0);
    assert_string_equal(kiosk_status(kiosk, "/scene"), "shop");
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        g_autofree char *path = g_strconcat(argv[2], ".lead", NULL);
        lead_path = path;
        return kiosk_be_the_daemon(argv);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hours_follow_the_clocks_face_past_midnight_and_through_daylight_saving),
        cmocka_unit_test(a_campaign_includes_both_its_days_and_needs_a_trusted_clock),
        cmocka_unit_test(a_clock_is_trusted_only_on_evidence),
        KIOSK_TEST(a_vouched_clock_outlives_a_restart_but_not_a_boot),
        KIOSK_TEST(a_closed_show_does_not_move_and_a_reload_can_open_it),
        KIOSK_TEST(setting_the_clock_is_evidence_whether_or_not_the_daemon_is_running),
        KIOSK_TEST(closing_waits_for_a_round),
        KIOSK_TEST(closing_and_a_reload_wait_for_a_winner_in_an_untimed_scene),
        KIOSK_TEST(the_day_begins_with_its_campaign),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
