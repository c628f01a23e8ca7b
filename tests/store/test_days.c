/* Daily limits, against clocks that go wrong. */
#include "shop.h"

#define HOUR 3600
#define PER_DAY 3

typedef enum {
    SAME_RUN,
    BOOT,
    BOOT_UNTRUSTED,
} Start;

/* Each visit takes every coffee that can be had. */
typedef struct {
    Start start;
    const char *clock;
    double hours_since_boot;
    int coffees;
} Visit;

static void play(const Visit *visits)
{
    g_autoptr(Show) show = shop_coffee_show("per_day = " G_STRINGIFY(PER_DAY) ";");
    g_autoptr(Store) store = NULL;
    const char *folder = shop_folder();
    for (const Visit *visit = visits; visit->clock; visit++) {
        if (visit->start != SAME_RUN) {
            store_free(store);
            store = store_new(folder, STORE_CREATE);
        }
        Moment now = shop_moment(visit->clock, (int64_t)(visit->hours_since_boot * HOUR));
        now.trusted = visit->start != BOOT_UNTRUSTED;
        const int coffees = shop_draw_all(store, show, now);
        if (coffees != visit->coffees)
            fail_msg("visit %d, at %s, got %d", (int)(visit - visits), visit->clock, coffees);
    }
}

#define PLAY(...) play((const Visit[]){__VA_ARGS__, {0}})

static void a_day_ends_at_midnight(void **state G_GNUC_UNUSED)
{
    PLAY({BOOT, "2027-02-06 10:00", 1, 3}, {SAME_RUN, "2027-02-06 23:59", 14.98, 0},
         {SAME_RUN, "2027-02-07 00:00", 15, 3}, {BOOT, "2027-02-07 09:00", 0, 0},
         {BOOT, "2027-02-08 09:00", 0, 3}, {BOOT, "2027-09-01 09:00", 0, 3});
}

static void a_jump_forward_refills_nothing(void **state G_GNUC_UNUSED)
{
    PLAY({BOOT, "2027-02-06 10:00", 1, 3}, {SAME_RUN, "2027-02-07 10:00", 1.1, 0},
         {SAME_RUN, "2031-01-01 10:00", 1.2, 0}, {SAME_RUN, "2027-02-06 11:00", 2, 0},
         {SAME_RUN, "2027-02-07 09:00", 24, 3});
    /* Nor does one to just before midnight. */
    PLAY({BOOT, "2027-02-06 10:00", 1, 3}, {SAME_RUN, "2027-02-06 23:59", 1.1, 0},
         {SAME_RUN, "2027-02-07 00:05", 1.2, 0}, {SAME_RUN, "2027-02-07 14:00", 15.1, 3});
}

static void a_jump_back_refills_nothing(void **state G_GNUC_UNUSED)
{
    PLAY({BOOT, "2027-02-06 10:00", 1, 3}, {SAME_RUN, "2027-02-05 10:00", 1.1, 0},
         {SAME_RUN, "1970-01-01 09:00", 1.2, 0}, {SAME_RUN, "2027-02-06 11:00", 2, 0},
         {SAME_RUN, "2027-02-07 09:00", 24, 3});
}

static void a_stale_boot_refills_nothing(void **state G_GNUC_UNUSED)
{
    PLAY({BOOT, "2027-02-05 10:00", 0, 3}, {BOOT, "2027-02-06 10:00", 0, 3},
         {BOOT_UNTRUSTED, "1970-01-01 08:00", 0, 0}, {BOOT, "2026-05-01 23:50", 0, 0},
         {SAME_RUN, "2026-05-02 00:10", 0.34, 0}, {BOOT, "2027-02-03 10:00", 0, 0},
         {BOOT, "2027-02-04 11:00", 0, 0}, {BOOT, "2027-02-06 12:00", 0, 0});
}

static void a_clock_set_after_a_stale_boot_is_believed(void **state G_GNUC_UNUSED)
{
    PLAY({BOOT, "2027-02-06 10:00", 0, 3}, {BOOT_UNTRUSTED, "2027-02-06 18:00", 0, 0},
         {SAME_RUN, "2027-02-07 09:05", 0.1, 3}, {SAME_RUN, "2027-02-08 09:10", 0.2, 0});
}

static void a_wrong_year_blocks_nothing_once_it_is_mended(void **state G_GNUC_UNUSED)
{
    PLAY({BOOT, "2027-02-06 10:00", 0, 3}, {BOOT, "2072-02-06 10:00", 0, 3},
         {BOOT, "2027-02-06 11:00", 0, 0}, {BOOT, "2027-02-07 09:00", 0, 3},
         {BOOT, "2027-02-07 12:00", 0, 0}, {BOOT, "2027-02-08 09:00", 0, 3});
}

static void a_wrong_first_date_blocks_one_day(void **state G_GNUC_UNUSED)
{
    PLAY({BOOT, "2072-02-06 10:00", 0, 3}, {BOOT, "2027-02-06 11:00", 0, 0},
         {BOOT, "2027-02-07 11:00", 0, 3}, {BOOT, "2027-02-08 09:00", 0, 3});
}

static void a_win_in_doubt_counts_against_both_days(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("per_day = 3;");
    g_autoptr(Store) store = store_new(NULL, STORE_CREATE);
    assert_false(shop_draw(store, show, shop_moment("2027-02-06 10:00", 0)).clock_doubted);
    assert_true(shop_draw(store, show, shop_moment("2027-02-07 10:00", 1)).clock_doubted);
    assert_int_equal(shop_draw_all(store, show, shop_moment("2027-02-06 10:01", 60)), 1);
    assert_int_equal(shop_draw_all(store, show, shop_moment("2027-02-07 10:00", 24 * HOUR)), 2);
}

/* However the clock is thrown about in one run, real days pass no faster than one a day. */
static void random_jumps_never_beat_the_uptime(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("per_day = 1;");
    for (uint64_t seed = 0; seed < 30; seed++) {
        Random random = {seed};
        g_autoptr(Store) store = store_new(NULL, STORE_CREATE);
        g_autoptr(GDateTime) start = g_date_time_new_utc(2027, 2, 6, 0, 30, 0);
        int coffees = 0;
        for (int hour = 0; hour < 23; hour++) {
            const int error_hours = hour ? (int)random_below(&random, 4000) - 2000 : 0;
            g_autoptr(GDateTime) clock = g_date_time_add_hours(start, hour + error_hours);
            coffees += shop_draw_all(store, show, moment_from(clock, hour * HOUR, true));
        }
        assert_int_equal(coffees, 1);
    }
}

static void midnight_follows_summer_time(void **state G_GNUC_UNUSED)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("CET-1CEST,M3.5.0,M10.5.0/3");
    g_autoptr(GDateTime) spring = g_date_time_new(zone, 2027, 3, 28, 1, 0, 0);
    g_autoptr(GDateTime) autumn = g_date_time_new(zone, 2027, 10, 31, 1, 0, 0);
    assert_int_equal(moment_from(spring, 0, true).seconds_to_midnight, 22 * HOUR);
    assert_int_equal(moment_from(autumn, 0, true).seconds_to_midnight, 24 * HOUR);
}

static void a_paced_prize_is_released_through_the_day(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("per_day = 8; paced = true;");
    g_autoptr(Store) store = store_new(NULL, STORE_CREATE);
    const struct {
        double progress;
        int won;
    } steps[] = {{0, 1}, {0.1, 1}, {0.5, 5}, {0.3, 5}, {0.9, 8}, {1, 8}};
    int won = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        const DrawRequest request = {show, 0, SHOP_NOON, .day_progress = steps[i].progress};
        for (int draw = 0; draw < 10; draw++) {
            Win win;
            assert_true(store_draw(store, &request, &win, NULL));
            won += win.prize == 0;
        }
        assert_int_equal(won, steps[i].won);
    }
}

/* Eight a day over eight hours is one an hour, whatever a stale clock says. */
static void pacing_follows_the_uptime_while_the_clock_is_not_trusted(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show =
        shop_show("lucky = ({ name = \"coffee\"; per_day = 8; paced = true; },"
                  " { name = \"nothing\"; weight = 0; }); }; hours = { open = \"10:00-18:00\";");
    const struct {
        double hours_since_boot;
        int coffees;
    } visits[] = {{5, 1}, {5.5, 0}, {6, 1}, {8.5, 2}, {8.9, 0}, /* a reboot */ {0.1, 1}, {0.2, 0}};
    for (int stale_progress = 0; stale_progress <= 1; stale_progress++) {
        const char *folder = shop_folder();
        for (size_t i = 0; i < G_N_ELEMENTS(visits); i++) {
            g_autoptr(Store) store = store_new(folder, STORE_CREATE);
            DrawRequest request = {show, 0, SHOP_NOON, .day_progress = stale_progress};
            request.now.trusted = false;
            request.now.uptime_seconds = (int64_t)(visits[i].hours_since_boot * HOUR);
            int coffees = 0;
            for (Win win; store_draw(store, &request, &win, NULL) && win.prize == 0;)
                coffees++;
            assert_int_equal(coffees, visits[i].coffees);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_day_ends_at_midnight),
        cmocka_unit_test(a_jump_forward_refills_nothing),
        cmocka_unit_test(a_jump_back_refills_nothing),
        cmocka_unit_test(a_stale_boot_refills_nothing),
        cmocka_unit_test(a_clock_set_after_a_stale_boot_is_believed),
        cmocka_unit_test(a_wrong_year_blocks_nothing_once_it_is_mended),
        cmocka_unit_test(a_wrong_first_date_blocks_one_day),
        cmocka_unit_test(a_win_in_doubt_counts_against_both_days),
        cmocka_unit_test(random_jumps_never_beat_the_uptime),
        cmocka_unit_test(midnight_follows_summer_time),
        cmocka_unit_test(a_paced_prize_is_released_through_the_day),
        cmocka_unit_test(pacing_follows_the_uptime_while_the_clock_is_not_trusted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
