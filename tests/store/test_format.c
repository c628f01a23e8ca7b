/* Each format-N.db was written by the first version of that format. Never write one again. */
#include <errno.h>

#include "shop.h"
#include "store/records.h"

#define FORMAT_1 "tests/store/format-1.db"
#define FORMAT_2 "tests/store/format-2.db"
#define PRIZES(folder, ...) RUN_DIORAMA("prizes", __VA_ARGS__, "--state", folder)

static const char *copy_of(const char *fixture)
{
    const char *folder = shop_folder();
    const char *const copy[] = {
        "install", "-Dm600", source_path(fixture), shop_file(folder), NULL,
    };
    assert_int_equal(run_program(copy).status, 0);
    return folder;
}

static void its_wins_days_and_scores_are_all_there(void **state G_GNUC_UNUSED)
{
    const char *folder = copy_of(FORMAT_1);
    assert_string_equal(
        PRIZES(folder, "export").out,
        "\uFEFFtime,pool,name,label,code,shown,redeemed\r\n"
        "2027-02-05 10:00:00,lucky,cake,A cake,WWC9R-NYJY4,yes,\r\n"
        "2027-02-06 10:00:00,lucky,coffee,免费咖啡,Y9MHY-HMKKF,yes,2027-02-06 11:30:00\r\n"
        "2027-02-06 10:05:00,lucky,coffee,免费咖啡,DM74R-7DRJC,yes,\r\n"
        "2027-02-06 10:10:00,lucky,nothing,Try again,XPHN3-WR4XV,yes,\r\n");
    assert_string_equal(PRIZES(folder, "export", "days").out,
                        "\uFEFFdate,rounds,taps,draws\r\n2027-02-05,1,1,1\r\n2027-02-06,3,6,3\r\n");

    g_autoptr(Store) store = store_new(folder, STORE_READ);
    g_autoptr(GHashTable) board = store_scores(store, SHOP_NOON.day, NULL);
    const HighScores *scores = scoreboard_table(board, "score");
    const int64_t expected[] = {21, 14, 7};
    assert_int_equal(scores->count, G_N_ELEMENTS(expected));
    for (unsigned i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_int_equal(scores->ranks[i].value.whole, expected[i]);
    assert_int_equal(shop_sql(folder, "PRAGMA user_version"), 1);
}

static void its_codes_still_work_once(void **state G_GNUC_UNUSED)
{
    const char *folder = copy_of(FORMAT_1);
    assert_contains(PRIZES(folder, "redeem", "Y9MHY-HMKKF").err, "used on 2027-02-06 11:30:00");
    assert_contains(PRIZES(folder, "redeem", "WWC9R-NYJY4").out, "A cake");
}

/* Two coffees were won on the 6th, and four were added. */
static void its_stock_and_its_day_carry_on(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("stock = 3; per_day = 3;");
    g_autoptr(Store) store = store_new(copy_of(FORMAT_1), STORE_WRITE);
    assert_int_equal(shop_draw_all(store, show, shop_moment("2027-02-05 12:00", 0)), 1);
    assert_int_equal(shop_draw_all(store, show, shop_moment("2027-02-07 12:00", 200000)), 3);
    assert_int_equal(shop_draw_all(store, show, shop_moment("2027-02-08 12:00", 300000)), 1);
}

static int writes_until_full;

static int fill_up(bool writing)
{
    return writing && writes_until_full-- <= 0 ? ENOSPC : 0;
}

static void it_is_upgraded_whole_or_not_at_all(void **state G_GNUC_UNUSED)
{
    const char *folder = copy_of(FORMAT_1);
    const char *wins = PRIZES(folder, "export").out;
    int failures = 0;
    for (;; failures++) {
        g_autoptr(Store) store = store_new(folder, STORE_WRITE);
        writes_until_full = failures;
        shop_hook_disk(fill_up);
        g_autoptr(GHashTable) kept = store_kept(store, NULL);
        shop_hook_disk(NULL);
        assert_int_equal(shop_sql(folder, "PRAGMA user_version"), kept ? 2 : 1);
        assert_int_equal(shop_sql(folder, "SELECT count(*) FROM sqlite_schema WHERE name = 'days'"),
                         !kept);
        if (kept)
            break;
    }
    assert_in_range(failures, 10, 200);
    assert_string_equal(PRIZES(folder, "export").out, wins);
}

static void its_pools_come_to_share_a_name(void **state G_GNUC_UNUSED)
{
    const char *folder = copy_of(FORMAT_1);
    shop_sql(folder, "UPDATE prizes SET pool = 'old', name = 'COFFEE' WHERE name = 'cake'");
    g_autoptr(Show) show = shop_coffee_show("stock = 3;");
    g_autoptr(Store) store = store_new(folder, STORE_WRITE);
    assert_int_equal(shop_draw_all(store, show, SHOP_NOON), 3 + 4 - 2 - 1);
}

static void format_2_opens_whole(void **state G_GNUC_UNUSED)
{
    const char *folder = copy_of(FORMAT_2);
    const Outcome list = PRIZES(folder, "list");
    assert_contains(list.out, "spring  latte    7      3    4");
    assert_contains(PRIZES(folder, "export").out, "2027-02-06 12:00:00,spring,latte,免费咖啡,");
    assert_contains(PRIZES(folder, "export", "hours").out, "2027-02-06,12,1,2,1\r\n");
    assert_int_equal(shop_sql(folder, "SELECT count(*) FROM wins WHERE returned_at"), 1);

    g_autoptr(Store) store = store_new(folder, STORE_WRITE);
    g_autoptr(GHashTable) board = store_scores(store, SHOP_NOON.day, NULL);
    assert_string_equal(scoreboard_table(board, "score")->ranks[0].name, "Zoë");
    g_autoptr(GHashTable) kept = store_kept(store, NULL);
    assert_true(value_same(*(Value *)g_hash_table_lookup(kept, "votes"), value_number(2.5)));
    assert_true(value_same(*(Value *)g_hash_table_lookup(kept, "last"), value_text("007")));
    g_autoptr(Show) show = shop_show("spring = ({ name = \"nothing\"; });");
    Win win;
    assert_true(store_draw(store, &(DrawRequest){show, 0, SHOP_NOON, .once = "R1"}, &win, NULL));
    assert_string_equal(win.code.text, "");
}

static void a_kiosk_in_a_group_queues_each_change_to_its_own_wins(void **state G_GNUC_UNUSED)
{
    const char *folder = copy_of(FORMAT_2);
    assert_int_equal(PRIZES(folder, "redeem", "WWC9R-NYJY4").status, 0);
    assert_int_equal(shop_sql(folder, "SELECT count(*) FROM unsent_wins"), 0);
    shop_sql(folder, "UPDATE kiosk SET name = 'door';"
                     "UPDATE wins SET shown = 1 WHERE code = 'DM74R-7DRJC'");
    assert_int_equal(shop_sql(folder, "SELECT sum(win) FROM unsent_wins"), 3);
}

/* If this fails, raise SCHEMA_VERSION and convert the older format when it is opened. */
static void a_new_store_has_the_same_tables(void **state G_GNUC_UNUSED)
{
    const char *folder = shop_folder();
    g_autoptr(Store) store = store_new(folder, STORE_CREATE);
    assert_true(store_add_activity(store, (Activity){0}, NULL));
    g_autofree char *differences =
        g_strdup_printf("ATTACH '%s' AS old; SELECT count(*) FROM main.sqlite_schema AS a"
                        " FULL JOIN old.sqlite_schema AS b USING (name) WHERE a.sql IS NOT b.sql",
                        shop_file(copy_of(FORMAT_2)));
    assert_int_equal(shop_sql(folder, differences), 0);
}

int main(void)
{
    g_setenv("TZ", "CST-8", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_wins_days_and_scores_are_all_there),
        cmocka_unit_test(its_codes_still_work_once),
        cmocka_unit_test(its_stock_and_its_day_carry_on),
        cmocka_unit_test(it_is_upgraded_whole_or_not_at_all),
        cmocka_unit_test(its_pools_come_to_share_a_name),
        cmocka_unit_test(format_2_opens_whole),
        cmocka_unit_test(a_kiosk_in_a_group_queues_each_change_to_its_own_wins),
        cmocka_unit_test(a_new_store_has_the_same_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
