/* format-1.db was written by the first version of the format. Never write it again. */
#include "shop.h"
#include "store/records.h"

#define PRIZES(folder, ...) RUN_DIORAMA("prizes", __VA_ARGS__, "--state", folder)

static const char *copy_of_format_1(void)
{
    const char *folder = shop_folder();
    const char *const copy[] = {
        "install", "-Dm600", source_path("tests/store/format-1.db"), shop_file(folder), NULL,
    };
    assert_int_equal(run_program(copy).status, 0);
    return folder;
}

static void its_wins_days_and_scores_are_all_there(void **state G_GNUC_UNUSED)
{
    const char *folder = copy_of_format_1();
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
    g_autoptr(GArray) scores = store_scores(store, SHOP_NOON.day, NULL);
    const int64_t expected[] = {14, 21, 7};
    assert_int_equal(scores->len, G_N_ELEMENTS(expected));
    for (unsigned i = 0; i < G_N_ELEMENTS(expected); i++) {
        assert_string_equal(g_array_index(scores, Score, i).counter, "score");
        assert_int_equal(g_array_index(scores, Score, i).value, expected[i]);
    }
}

static void its_codes_still_work_once(void **state G_GNUC_UNUSED)
{
    const char *folder = copy_of_format_1();
    assert_contains(PRIZES(folder, "redeem", "Y9MHY-HMKKF").err, "used on 2027-02-06 11:30:00");
    assert_contains(PRIZES(folder, "redeem", "WWC9R-NYJY4").out, "A cake");
}

/* Two coffees were won on the 6th, and four were added. */
static void its_stock_and_its_day_carry_on(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("stock = 3; per_day = 3;");
    g_autoptr(Store) store = store_new(copy_of_format_1(), STORE_WRITE);
    assert_int_equal(shop_draw_all(store, show, shop_moment("2027-02-05 12:00", 0)), 1);
    assert_int_equal(shop_draw_all(store, show, shop_moment("2027-02-07 12:00", 200000)), 3);
    assert_int_equal(shop_draw_all(store, show, shop_moment("2027-02-08 12:00", 300000)), 1);
}

/* If this fails, raise SCHEMA_VERSION and convert the older format when it is opened. */
static void a_new_store_has_the_same_tables(void **state G_GNUC_UNUSED)
{
    const char *folder = shop_folder();
    g_autoptr(Store) store = store_new(folder, STORE_CREATE);
    assert_true(store_add_activity(store, 0, (Activity){0}, NULL));
    g_autofree char *differences =
        g_strdup_printf("ATTACH '%s' AS old; SELECT count(*) FROM main.sqlite_schema AS a"
                        " FULL JOIN old.sqlite_schema AS b USING (name) WHERE a.sql IS NOT b.sql",
                        shop_file(copy_of_format_1()));
    assert_int_equal(shop_sql(folder, differences), 0);
}

int main(void)
{
    g_setenv("TZ", "CST-8", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_wins_days_and_scores_are_all_there),
        cmocka_unit_test(its_codes_still_work_once),
        cmocka_unit_test(its_stock_and_its_day_carry_on),
        cmocka_unit_test(a_new_store_has_the_same_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
