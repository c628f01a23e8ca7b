/* Opening hours and campaigns. */
#include "../world/rig.h"
#include "kiosk.h"

#include "base/wall_clock.h"
#include "daemon/schedule.h"

#define SCENES "scenes = { shop = { layers = (" SPINNER "); }; sale = { background = 'red'; }; };"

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

TEST(a_clock_is_doubted_if_it_is_ancient_or_merely_restored)
{
    const int64_t now = 1800000000;
    assert_true(wall_clock_judge(&(ClockEvidence){.now_seconds = now}));
    assert_false(wall_clock_judge(&(ClockEvidence){.now_seconds = 60, .set = true}));
    assert_false(wall_clock_judge(&(ClockEvidence){now, .restored = true}));
    assert_false(wall_clock_judge(&(ClockEvidence){now, .battery_seconds = 60, .restored = true}));
    assert_true(wall_clock_judge(&(ClockEvidence){now, .battery_seconds = now, .restored = true}));
    assert_true(wall_clock_judge(&(ClockEvidence){now, .restored = true, .set = true}));
}

/* Gives programs that start from now on a time zone in which it is `seconds` after midnight. */
static void set_time_of_day(int seconds)
{
    const int day = 24 * 3600;
    const int west = ((int)(g_get_real_time() / G_USEC_PER_SEC % day) - seconds + day) % day;
    g_autofree char *zone =
        g_strdup_printf("LOC%d:%02d:%02d", west / 3600, west / 60 % 60, west % 60);
    g_setenv("TZ", zone, true);
}

TEST(the_screen_goes_off_at_closing_time_and_a_reload_can_open_it)
{
    Kiosk *const kiosk = *state;
    if (!wall_clock_is_trusted())
        skip();
    set_time_of_day(18 * 3600 - 2);
    kiosk_start(kiosk, SMALL_STAGE "hours = { open = 'mon-sun 09:00-18:00'; };" SCENES);
    kiosk_await(kiosk, "/state", "closed");
    kiosk_await(kiosk, "/display/state", "off");
    const int64_t frames = kiosk_number(kiosk, "/frames");
    g_usleep(G_USEC_PER_SEC / 10);
    assert_int_equal(kiosk_number(kiosk, "/frames"), frames);

    kiosk_write(kiosk, SMALL_STAGE "hours = { open = 'mon-sun 09:00-19:00'; };" SCENES);
    assert_int_equal(CTL(kiosk, "reload").status, 0);
    kiosk_await(kiosk, "/display/state", "on");
    kiosk_await_frames(kiosk, 3);
}

TEST(the_day_begins_with_its_campaign)
{
    Kiosk *const kiosk = *state;
    if (!wall_clock_is_trusted())
        skip();
    set_time_of_day(9 * 3600 - 2);
    kiosk_start(
        kiosk, SMALL_STAGE
        "hours = { open = 'mon-sun 09:00-18:00';"
        " campaigns = ({ from = '2025-01-01'; to = '2099-01-01'; start = 'sale'; }); };" SCENES);
    kiosk_await(kiosk, "/state", "playing");
    assert_string_equal(kiosk_status(kiosk, "/scene"), "sale");

    kiosk_write(kiosk, SMALL_STAGE SCENES);
    assert_int_equal(CTL(kiosk, "reload").status, 0);
    assert_string_equal(kiosk_status(kiosk, "/scene"), "shop");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hours_follow_the_clocks_face_past_midnight_and_through_daylight_saving),
        cmocka_unit_test(a_campaign_includes_both_its_days_and_needs_a_trusted_clock),
        cmocka_unit_test(a_clock_is_doubted_if_it_is_ancient_or_merely_restored),
        KIOSK_TEST(the_screen_goes_off_at_closing_time_and_a_reload_can_open_it),
        KIOSK_TEST(the_day_begins_with_its_campaign),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
