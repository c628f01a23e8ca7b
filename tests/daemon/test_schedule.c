#include "rig.h"
#include "shows.h"

#include <stdlib.h>

#include "base/wall_clock.h"
#include "daemon/schedule.h"

#define BERLIN "CET-1CEST,M3.5.0,M10.5.0/3"
#define DAY_SECONDS (24 * 60 * 60)

static Plan plan_at(const Hours *hours, const char *when, bool trusted)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(when, NULL);
    return schedule_plan(hours, (time_t)g_date_time_to_unix(time), trusted);
}

static void hours_follow_the_local_clock_through_daylight_saving(void **state G_GNUC_UNUSED)
{
    const Hours saturday_night = {.openings = &(Opening){6, 22 * 60, 28 * 60}, .opening_count = 1};
    static const struct {
        const char *when;
        bool open;
    } cases[] = {
        /* From 22:00 to 04:00 is five hours in March, and seven in October. */
        {"2027-03-27T20:59:59Z", false}, {"2027-03-27T21:00:00Z", true},
        {"2027-03-28T01:59:59Z", true},  {"2027-03-28T02:00:00Z", false},
        {"2027-10-30T19:59:59Z", false}, {"2027-10-30T20:00:00Z", true},
        {"2027-10-31T02:59:59Z", true},  {"2027-10-31T03:00:00Z", false},
    };
    setenv("TZ", BERLIN, true);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(plan_at(&saturday_night, cases[i].when, true).open, cases[i].open);
        assert_true(plan_at(&saturday_night, cases[i].when, false).open);
    }
    setenv("TZ", "UTC0", true);
    assert_true(plan_at(&saturday_night, "2027-03-28T02:00:00Z", true).open);
}

static void a_campaign_needs_a_trusted_clock(void **state G_GNUC_UNUSED)
{
    const Hours always = {.campaigns = &(Campaign){1, 999999, 3}, .campaign_count = 1};
    assert_int_equal(plan_at(&always, "2027-02-06T12:00:00Z", true).campaign_scene, 3);
    assert_int_equal(plan_at(&always, "2027-02-06T12:00:00Z", false).campaign_scene, -1);
}

static void only_a_clock_that_may_be_stale_is_doubted(void **state G_GNUC_UNUSED)
{
    const int64_t now = 1800000000;
    assert_true(wall_clock_judge(&(ClockEvidence){.now_seconds = now}));
    assert_false(wall_clock_judge(&(ClockEvidence){.now_seconds = 600, .set = true}));
    /* An offline Pi: with no hardware clock, one with no battery, a good one, and set by hand. */
    assert_false(wall_clock_judge(&(ClockEvidence){now, 0, true, false}));
    assert_false(wall_clock_judge(&(ClockEvidence){now, 40, true, false}));
    assert_true(wall_clock_judge(&(ClockEvidence){now, now, true, false}));
    assert_true(wall_clock_judge(&(ClockEvidence){now, 0, true, true}));
}

/* Starts in a time zone where midnight is three seconds away. `hours` may use tomorrow's date. */
static void start_before_midnight(Rig *rig, const char *hours)
{
    if (!wall_clock_is_trusted())
        skip();
    const int64_t midnight = g_get_real_time() / G_USEC_PER_SEC + 3;
    const int behind = (int)(midnight % DAY_SECONDS);
    g_autofree char *zone =
        g_strdup_printf("TZ=XXX%d:%02d:%02d", behind / 3600, behind / 60 % 60, behind % 60);
    g_autoptr(GDateTime) tomorrow = g_date_time_new_from_unix_utc(midnight);
    g_autofree char *dated = g_date_time_format(tomorrow, hours);
    g_autofree char *show = g_strdup_printf(STILL_SHOW("#f00") "hours = { %s };", dated);
    rig_start(rig, show, &(RigOptions){.environment = {zone}});
}

static void the_screen_goes_off_at_closing_time(void **state)
{
    Rig *rig = *state;
    start_before_midnight(rig, "open = \"mon-sun 12:00-24:00\";");
    rig_await(rig, "/state", "closed");
    assert_string_equal(rig_status(rig, "/display/state"), "off");
    const double frames = rig_number(rig, "/frames");
    rig_ask(rig, "send scene back");
    assert_true(rig_number(rig, "/frames") == frames);

    /* Each day begins at the start. */
    rig_write(rig, STILL_SHOW("#f00"));
    rig_ask(rig, "reload");
    assert_string_equal(rig_status(rig, "/display/state"), "on");
    assert_string_equal(rig_status(rig, "/scene"), "shop");
    rig_await_number(rig, "/frames", frames + 1);
}

static void a_campaign_begins_on_its_day(void **state)
{
    Rig *rig = *state;
    start_before_midnight(rig, "open = \"mon-sun 00:00-12:00\"; "
                               "campaigns = ({ from = \"%F\"; to = \"%F\"; start = \"back\"; });");
    rig_await(rig, "/scene", "back");
    assert_string_equal(rig_status(rig, "/hours/campaign"), "back");
    assert_string_equal(rig_status(rig, "/display/state"), "on");
    rig_await_number(rig, "/display/frames", 1);

    rig_ask(rig, "send scene shop");
    rig_ask(rig, "reload");
    assert_string_equal(rig_status(rig, "/scene"), "shop");
}

static void a_running_campaign_is_the_start_at_boot(void **state)
{
    Rig *rig = *state;
    start_before_midnight(
        rig, "campaigns = ({ from = \"2020-01-01\"; to = \"2099-01-01\"; start = \"back\"; });");
    assert_string_equal(rig_status(rig, "/scene"), "back");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hours_follow_the_local_clock_through_daylight_saving),
        cmocka_unit_test(a_campaign_needs_a_trusted_clock),
        cmocka_unit_test(only_a_clock_that_may_be_stale_is_doubted),
        RIG_TEST(the_screen_goes_off_at_closing_time),
        RIG_TEST(a_campaign_begins_on_its_day),
        RIG_TEST(a_running_campaign_is_the_start_at_boot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
