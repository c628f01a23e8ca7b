/* Stock, weights and codes. */
#include <math.h>
#include <string.h>

#include "shop.h"
#include "store/redeem.h"

static void loading_the_same_pools_writes_nothing(void **state G_GNUC_UNUSED)
{
    const char *folder = shop_folder();
    g_autoptr(Show) show = shop_coffee_show("stock = 3;");
    g_autoptr(Store) store = store_new(folder, STORE_CREATE);
    shop_set_pools(store, show);
    g_autoptr(GBytes) before = shop_read_file(folder);
    shop_set_pools(store, show);
    g_autoptr(GBytes) after = shop_read_file(folder);
    assert_true(g_bytes_equal(before, after));
}

static void a_restock_reaches_a_running_show_but_not_its_day(void **state G_GNUC_UNUSED)
{
    const char *folder = shop_folder();
    const Moment now = SHOP_NOON;
    g_autoptr(Show) show = shop_coffee_show("stock = 2; per_day = 5;");
    g_autoptr(Store) daemon = store_new(folder, STORE_CREATE);
    g_autoptr(Store) staff = store_new(folder, STORE_WRITE);
    assert_int_equal(shop_draw_all(daemon, show, now), 2);
    int64_t left;
    assert_true(store_restock(staff, "LUCKY", "Coffee", 4, &now, &left, NULL));
    assert_int_equal(left, 4);
    assert_int_equal(shop_draw_all(daemon, show, now), 3);
    assert_int_equal(shop_draw_all(daemon, show, shop_moment("2027-02-07 12:00", 90000)), 1);
}

static void check_weights(Random *seeded)
{
    const double shares[] = {0.005, 0.045, 0.15, 0.3, 0.5};
    g_autoptr(Show) show =
        shop_show("lucky = ({ name = \"a\"; weight = 0.5; stock = 1000000; },"
                  " { name = \"b\"; weight = 4.5; }, { name = \"c\"; weight = 15; },"
                  " { name = \"d\"; weight = 30; per_day = 1000000; },"
                  " { name = \"e\"; weight = 50; }, { name = \"gone\"; weight = 70; stock = 0; },"
                  " { name = \"never\"; weight = 0; });");
    g_autoptr(Store) store = store_new(NULL, STORE_CREATE);
    const DrawRequest request = {show, 0, SHOP_NOON, 1, .seeded = seeded};
    const int draws = shop_count(4000, 100000);
    int counts[G_N_ELEMENTS(shares)] = {0};
    for (int i = 0; i < draws; i++) {
        Win win;
        assert_true(store_draw(store, &request, &win, NULL));
        assert_in_range(win.prize, 0, G_N_ELEMENTS(shares) - 1);
        counts[win.prize]++;
    }
    double chi_square = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++)
        chi_square += pow(counts[i] - draws * shares[i], 2) / (draws * shares[i]);
    print_message("%d %s draws: chi-square %.2f with 4 degrees of freedom\n", draws,
                  seeded ? "seeded" : "kernel", chi_square);
    /* A fair draw passes the first 999 times in 1,000, and fails the second once in 20 million. */
    assert_true(chi_square < (seeded ? 18.47 : 40));
}

static void draws_match_their_weights(void **state G_GNUC_UNUSED)
{
    check_weights(&(Random){1});
    check_weights(NULL);
}

static int disk_accesses;

static int count_access(bool writing G_GNUC_UNUSED)
{
    disk_accesses++;
    return 0;
}

static Store *store_with_wins(const Show *show, int count)
{
    const char *folder = shop_folder();
    Store *store = store_new(folder, STORE_CREATE);
    shop_draw(store, show, SHOP_NOON);
    g_autofree char *sql = g_strdup_printf(
        "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < %d)"
        " INSERT INTO wins (code, prize, label, won_at, day, clock_day)"
        " SELECT char(51 + i %% 39) || hex(randomblob(8)), 1, 'A coffee', 0, 20000 + i / 300,"
        " 20000 + i / 300 FROM n",
        count);
    shop_sql(folder, sql);
    return store;
}

/* Counts pages, as a scan of the wins would not fit in the cache. The times are only printed. */
static void a_draw_costs_no_more_in_a_large_store(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("stock = 1000000; per_day = 1000000;");
    const int sizes[] = {100, shop_count(20000, 100000)}, draws = shop_count(10, 100);
    Store *stores[] = {store_with_wins(show, sizes[0]), store_with_wins(show, sizes[1])};
    int accesses[2] = {0};
    int64_t usec[2] = {0};
    shop_hook_disk(count_access);
    for (int i = 0; i < 2 * draws; i++) {
        disk_accesses = 0;
        const int64_t start_usec = g_get_monotonic_time();
        shop_draw(stores[i % 2], show, SHOP_NOON);
        usec[i % 2] += g_get_monotonic_time() - start_usec;
        accesses[i % 2] += disk_accesses;
    }
    shop_hook_disk(NULL);
    for (int i = 0; i < 2; i++) {
        print_message("with %d wins, a draw takes %.2f ms and %.1f reads and writes\n", sizes[i],
                      (double)usec[i] / draws / 1000, (double)accesses[i] / draws);
        store_free(stores[i]);
    }
    assert_in_range(accesses[1], 1, 2 * accesses[0]);
}

static Win first_seeded_win(const char *folder, const Show *show)
{
    g_autoptr(Store) store = store_new(folder, STORE_CREATE);
    Win win;
    assert_true(store_draw(store, &(DrawRequest){show, 0, SHOP_NOON, 1, .seeded = &(Random){7}},
                           &win, NULL));
    return win;
}

static void only_throw_away_codes_follow_the_seed(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("stock = 9;");
    const Win rehearsed[] = {first_seeded_win(NULL, show), first_seeded_win(NULL, show)};
    const Win real[] = {first_seeded_win(shop_folder(), show),
                        first_seeded_win(shop_folder(), show)};
    assert_string_equal(rehearsed[0].code.text, rehearsed[1].code.text);
    assert_string_not_equal(real[0].code.text, real[1].code.text);
    assert_string_not_equal(real[0].code.text, rehearsed[0].code.text);
}

static void a_code_that_is_taken_is_drawn_again(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("stock = 9;");
    g_autoptr(Store) store = store_new(NULL, STORE_CREATE);
    Win wins[2];
    for (int i = 0; i < 2; i++)
        assert_true(store_draw(store, &(DrawRequest){show, 0, SHOP_NOON, 1, .seeded = &(Random){7}},
                               &wins[i], NULL));
    assert_string_not_equal(wins[0].code.text, wins[1].code.text);
}

static void codes_are_read_as_people_type_them(void **state G_GNUC_UNUSED)
{
    const char *const good[] = {"K7M3P-XW94C", "k7m3pxw94c", " k7 m3 p\tXW-94c\r\n",
                                "K7M3P\u2013XW94C", "Ｋ７ｍ３Ｐ－ＸＷ９４Ｃ"};
    const char *const bad[] = {
        "", "K7M3P", "K7M3P-XW94CC", "K7M3P-XW94O", "K7M3P-XW94咖", "\xff\xfe", "' OR 1 = 1 --"};
    Code code;
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
        assert_true(code_parse(good[i], &code));
        assert_string_equal(code.text, good[0]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(code_parse(bad[i], &code));

    Random random = {3};
    for (int i = 0; i < 1000; i++) {
        const Code made = code_from_bits(random_next(&random));
        assert_null(strpbrk(made.text, "0O1IL"));
        assert_true(code_parse(made.text, &code));
        assert_string_equal(code.text, made.text);
    }
}

static void a_win_that_goes_unseen_is_back_in_stock_and_void(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("stock = 3; per_day = 3;");
    g_autoptr(Store) store = store_new(NULL, STORE_CREATE);
    const Moment now = SHOP_NOON;
    const Win wins[] = {shop_draw(store, show, now), shop_draw(store, show, now),
                        shop_draw(store, show, now)};
    assert_true(store_note_win(store, &(WinNews){wins[1].code, true, "won"}, &now, NULL));
    g_autofree char *redeemed = store_redeem(store, wins[2].code.text, &now, NULL);
    assert_non_null(redeemed);
    for (int i = 0; i < 6; i++)
        assert_true(store_note_win(store, &(WinNews){.code = wins[i % 3].code}, &now, NULL));
    assert_int_equal(shop_draw_all(store, show, now), 1);
    g_autoptr(GError) error = NULL;
    assert_null(store_redeem(store, wins[0].code.text, &now, &error));
    assert_contains(error->message, "is void");
}

static void a_win_waits_only_as_long_as_its_visitor_might(void **state G_GNUC_UNUSED)
{
    /* It was won at 12:00, 1,000 seconds after a boot. */
    const struct {
        const char *clock;
        int uptime_seconds;
        uint32_t boot;
        bool trusted, shown, comes_back;
    } restarts[] = {
        {"2027-02-06 12:00", 1001, 0, false, true, true},
        {"2027-02-06 12:01", 1060, 0, false, false, true},
        {"2027-02-06 12:01", 1060, 0, true, true, false},
        {"2027-02-06 12:01", 30, 1, true, false, true},
        {"2027-02-06 12:01", 30, 1, false, false, false},
        {"2027-02-06 12:03", 30, 1, true, false, false},
        /* With no battery, each boot starts from the same saved time. */
        {"2027-02-06 12:00", 1001, 1, false, true, false},
        {"2027-02-06 11:17", 30, 1, true, false, false},
    };
    g_autoptr(Show) show = shop_coffee_show("stock = 2;");
    g_autoptr(Show) renamed = shop_show("spring = ({ name = \"nothing\"; weight = 0; },"
                                        " { name = \"latte\"; was = \"coffee\"; stock = 2; });");
    for (size_t i = 0; i < G_N_ELEMENTS(restarts); i++) {
        g_autoptr(Store) store = store_new(NULL, STORE_CREATE);
        Moment now = SHOP_NOON;
        shop_draw(store, show, now);
        const Win last = shop_draw(store, show, now);
        assert_true(
            store_note_win(store, &(WinNews){last.code, restarts[i].shown, "shop"}, &now, NULL));

        now = shop_moment(restarts[i].clock, restarts[i].uptime_seconds);
        now.trusted = restarts[i].trusted;
        now.boot = restarts[i].boot;
        OpenWin open;
        shop_set_pools(store, renamed);
        assert_true(store_reopen(store, renamed, &now, &open, NULL));
        assert_string_equal(open.win.code.text, restarts[i].comes_back ? last.code.text : "");
        assert_int_equal(open.win.prize, restarts[i].comes_back);
        assert_int_equal(shop_draw_all(store, renamed, now),
                         restarts[i].comes_back || restarts[i].shown ? 1 : 2);
    }
}

static Win draw_once(Store *store, const char *pools, const char *key)
{
    g_autoptr(Show) show = shop_show(pools);
    shop_set_pools(store, show);
    Win win;
    assert_true(store_draw(store, &(DrawRequest){show, 0, SHOP_NOON, .once = key}, &win, NULL));
    return win;
}

#define POOL(name) name " = ({ name = \"tea\"; });"

static void a_key_draws_once_from_each_pool(void **state G_GNUC_UNUSED)
{
    const char *folder = shop_folder();
    const Moment now = SHOP_NOON;
    g_autoptr(Store) store = store_new(folder, STORE_CREATE);
    const Win unseen = draw_once(store, POOL("a"), "Receipt-007");
    assert_false(*draw_once(store, POOL("a"), " RECEIPT-007").code.text);
    assert_true(*draw_once(store, POOL("a"), "Receipt-7").code.text);
    assert_true(store_note_win(store, &(WinNews){.code = unseen.code}, &now, NULL));
    assert_true(*draw_once(store, POOL("a"), "Receipt-007").code.text);
    assert_true(*draw_once(store, POOL("b") POOL("a"), "Receipt-007").code.text);
    assert_false(*draw_once(store, POOL("renamed"), "Receipt-7").code.text);

    g_autoptr(GBytes) file = shop_read_file(folder);
    assert_null(memmem(g_bytes_get_data(file, NULL), g_bytes_get_size(file), "eceipt", 6));
}

/* From a cold start, as the command does it. */
static void a_till_reads_little_of_a_large_store(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("stock = 100000000;");
    const int size = shop_count(50000, 1000000);
    g_autoptr(Store) store = store_with_wins(show, size);
    const Moment now = SHOP_NOON;
    const Win win = shop_draw(store, show, now);
    disk_accesses = 0;
    shop_hook_disk(count_access);
    const int64_t start_usec = g_get_monotonic_time();
    g_autoptr(Store) till = store_new_at(store_path(store), STORE_WRITE);
    g_autofree char *prize = store_redeem(till, win.code.text, &now, NULL);
    print_message("with %d wins, redeeming takes %.2f ms\n", size,
                  (double)(g_get_monotonic_time() - start_usec) / 1000);
    g_autoptr(GArray) lines = store_list(till, &now, NULL);
    shop_hook_disk(NULL);
    assert_non_null(prize);
    assert_int_equal(g_array_index(lines, StockLine, 0).redeemed, 1);
    assert_in_range(disk_accesses, 1, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loading_the_same_pools_writes_nothing),
        cmocka_unit_test(a_restock_reaches_a_running_show_but_not_its_day),
        cmocka_unit_test(draws_match_their_weights),
        cmocka_unit_test(a_draw_costs_no_more_in_a_large_store),
        cmocka_unit_test(only_throw_away_codes_follow_the_seed),
        cmocka_unit_test(a_code_that_is_taken_is_drawn_again),
        cmocka_unit_test(codes_are_read_as_people_type_them),
        cmocka_unit_test(a_win_that_goes_unseen_is_back_in_stock_and_void),
        cmocka_unit_test(a_win_waits_only_as_long_as_its_visitor_might),
        cmocka_unit_test(a_key_draws_once_from_each_pool),
        cmocka_unit_test(a_till_reads_little_of_a_large_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
