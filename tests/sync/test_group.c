/* What the kiosks of a group share while all is well. */
#include <signal.h>
#include <string.h>

#include "branch.h"
#include "store/plays.h"
#include "store/records.h"

#define THREE SHARED_TV("stock = 3;")

TEST(a_shared_prize_waits_for_a_group_except_in_a_rehearsal)
{
    Branch *alone = branch_new("alone", NULL, THREE);
    assert_int_equal(branch_draw_all(alone), 0);
    assert_string_equal(branch_status(alone, "state"), "none");
    assert_contains(PRIZES(alone, "list").out, "left out until this kiosk has joined");
    g_autoptr(Store) rehearsal = store_new(NULL, STORE_CREATE);
    assert_int_equal(shop_draw_all(rehearsal, alone->show, SHOP_NOON), 3);
}

TEST(kiosks_have_one_stock_which_returns_and_restocks_refill)
{
    Branch *door = branch_join("door", THREE), *cafe = branch_join("cafe", THREE);
    const Drawn unseen = branch_draw(door, NULL);
    assert_int_equal(branch_draw_all(cafe), 2);
    assert_int_equal(branch_draw_all(door), 0);
    assert_contains(PRIZES(door, "list").out, "tv       3      3    0");
    branch_close(door, unseen, false);
    branch_settle(door);
    assert_contains(PRIZES(cafe, "redeem", unseen.code).err, "is void");
    assert_contains(PRIZES(door, "restock", "lucky", "tv", "4").out, ": 5 left");
    assert_int_equal(branch_draw_all(cafe), 5);
}

TEST(the_lowest_limit_counts_and_no_kiosk_withdraws_anothers_prize)
{
    Branch *door = branch_join("door", SHARED_TV("stock = 5;"));
    Branch *cafe = branch_join("cafe", SHARED_TV("stock = 2;"));
    assert_int_equal(branch_draw_all(door), 2);
    branch_load(cafe, "other = ({ name = 'pen'; stock = 1; }, { name = 'nothing'; weight = 0; });");
    assert_int_equal(branch_draw_all(cafe), 1);
    assert_contains(PRIZES(cafe, "list").out, "tv       5      2    3");
    assert_int_equal(branch_draw_all(door), 3);
    assert_contains(PRIZES(door, "list").out, "pen      -      1    elsewhere");
}

TEST(a_prize_that_is_not_shared_has_a_stock_on_each_kiosk)
{
    Branch *door = branch_join("door", TV("stock = 2;")),
           *cafe = branch_join("cafe", TV("stock = 2;"));
    assert_int_equal(branch_draw_all(door) + branch_draw_all(cafe), 4);
    branch_settle(door);
    const char *list = PRIZES(cafe, "list").out;
    assert_contains(list, "tv       2      2    0");
    assert_contains(list, "At all kiosks: 4 won");
    branch_load(door, THREE);
    assert_int_equal(branch_draw_all(door), 0);
    branch_settle(cafe);
    assert_contains(branch_status(cafe, "warning"), "add shared = true");
}

TEST(a_kiosk_that_joins_brings_its_wins_restocks_keys_and_plays)
{
    Branch *old = branch_new("old", NULL, TV("stock = 3;"));
    const Drawn used = branch_draw(old, "R1"), unused = branch_draw(old, NULL);
    assert_int_equal(PRIZES(old, "redeem", used.code).status, 0);
    assert_int_equal(PRIZES(old, "restock", "lucky", "tv", "1").status, 0);
    assert_true(store_add_activity(old->store, (Activity){20000, 9, 2, 7}, NULL));
    /* More than one batch, and more than one page of an export. */
    shop_sql(old->folder,
             "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 1100)"
             " INSERT INTO wins (code, prize, label, won_at, day, clock_day, hour)"
             " SELECT printf('%05d-33333', i), 2, '=1', i / 3, 20000, 20000, 9 FROM n");
    Branch *door = branch_join("door", THREE);
    assert_true(store_add_activity(door->store, (Activity){20000, 9, 1, 1}, NULL));
    branch_load(old, THREE);
    branch_start(old);
    branch_settle(old);

    assert_string_equal(branch_draw(door, "r1").code, "");
    assert_int_equal(branch_draw_all(door), 2);
    assert_contains(PRIZES(door, "redeem", used.code).err, "already used");
    assert_contains(PRIZES(door, "redeem", unused.code).out, "A télé");
    const char *wins = PRIZES(door, "export").out;
    g_auto(GStrv) lines = g_strsplit(wins, "\n", 0);
    assert_int_equal(g_strv_length(lines), 1 + 1100 + 2 + 3 + 1);
    assert_contains(wins, "redeemed,kiosk\r\n");
    assert_contains(wins, ",'=1,01100-33333,no,,old\r\n");
    assert_contains(PRIZES(door, "export", "days").out, "2024-10-04,3,8,1100\r\n");
    assert_contains(PRIZES(door, "export", "hours").out, "2024-10-04,9,3,8,1100\r\n");
    g_autofree Plays *plays = g_new0(Plays, 1);
    char *caveat = NULL;
    assert_true(store_count_plays(door->store, 20000, 1, plays, &caveat, NULL));
    assert_null(caveat);
    assert_int_equal(plays->hours[9].draws, 1100);
}

TEST(any_till_redeems_a_code_once)
{
    Branch *door = branch_join("door", THREE), *cafe = branch_join("cafe", THREE);
    const Drawn drawn = branch_draw(door, NULL);
    branch_close(door, drawn, true);
    branch_settle(door);
    assert_contains(PRIZES(cafe, "redeem", drawn.code).out, "Redeemed");
    assert_contains(PRIZES(door, "redeem", drawn.code).err, "already used");
    assert_contains(PRIZES(cafe, "redeem", drawn.code).err, "already used");
    assert_contains(PRIZES(cafe, "redeem", "33333-33333").err, "has not heard of");
    assert_contains(PRIZES(door, "list").out, "2          1      1 ");

    /* It has heard, so it is sure even alone. */
    assert_contains(PRIZES(door, "leave").err, "stop it first");
    branch_stop(door, SIGTERM);
    assert_int_equal(PRIZES(door, "leave").status, 0);
    assert_contains(PRIZES(door, "redeem", drawn.code).err, "already used");
    assert_string_equal(branch_status(door, "state"), "none");
}

TEST(a_key_draws_once_in_the_group_even_through_a_renamed_pool)
{
    Branch *door = branch_join("door", THREE), *cafe = branch_join("cafe", THREE);
    const Drawn first = branch_draw(door, "Receipt 1");
    assert_string_equal(branch_draw(cafe, "RECEIPT 1").code, "");
    branch_close(door, first, false);
    branch_settle(door);
    assert_string_equal(branch_draw(cafe, "RECEIPT 1").name, "tv");
    branch_load(door, "spring = ({ name = 'nothing'; });");
    assert_string_equal(branch_draw(door, "receipt 1").code, "");
    branch_settle(door);
    branch_cut(door);
    assert_string_equal(branch_draw(door, "receipt 1").code, "");
    assert_string_equal(branch_draw(door, "receipt 2").name, "nothing");
}

#define RENAMED(keys)                                                                              \
    "lucky = ({ name = 'screen'; shared = true; stock = 3; " keys " },"                            \
    " { name = 'nothing'; weight = 0; });"

TEST(a_renamed_prize_keeps_the_wins_of_other_kiosks)
{
    Branch *door = branch_join("door", THREE), *cafe = branch_join("cafe", THREE);
    branch_draw(door, NULL);
    branch_load(cafe, "lucky = ({ name = 'telly'; label = 'A télé'; shared = true; stock = 3; },"
                      " { name = 'nothing'; weight = 0; });");
    assert_string_equal(branch_draw(cafe, NULL).name, "telly");
    assert_int_equal(branch_draw_all(branch_join("new", RENAMED("was = 'TV';"))), 1);
    assert_int_equal(branch_draw_all(door) + branch_draw_all(cafe), 0);
}

static int draw_all_at(Branch *branch, int64_t seconds_off)
{
    g_autoptr(GDateTime) local =
        g_date_time_new_from_unix_local(g_get_real_time() / G_USEC_PER_SEC + seconds_off);
    return shop_draw_all(branch->store, branch->show, moment_from(local, 0, true));
}

TEST(a_day_is_the_groups_whatever_a_kiosks_clock_or_zone)
{
    Branch *door = branch_join("door", SHARED_TV("per_day = 2;"));
    g_autofree char *zone = g_strdup(g_getenv("TZ"));
    g_setenv("TZ", strchr(zone, '-') ? "FAR+13" : "FAR-14", true);
    Branch *far = branch_join("far", SHARED_TV("per_day = 2;"));
    g_setenv("TZ", zone, true);
    branch_draw(door, NULL);
    assert_int_equal(draw_all_at(far, 9 * SECONDS_PER_DAY), 1);
    assert_int_equal(draw_all_at(door, -9 * SECONDS_PER_DAY), 0);
    assert_contains(PRIZES(far, "list").out, "2/2");
    postgres_sql(branches_database(), "UPDATE diorama.daily_wins SET day = day - 1");
    assert_int_equal(branch_draw_all(far), 2);
}

/* It is noon, or up to an hour and a bit later, of a day that is open throughout. */
TEST(a_paced_prize_is_released_by_the_groups_clock)
{
    Branch *door = branch_join("door", SHARED_TV("per_day = 5; paced = true;"));
    Branch *cafe = branch_join("cafe", SHARED_TV("per_day = 5; paced = true;"));
    branch_draw(door, NULL);
    assert_int_equal(draw_all_at(cafe, 10 * 3600L), 0);
    assert_int_equal(branch_draw_all(cafe), 2);
}

TEST(the_others_share_the_chance_of_a_prize_that_has_run_out)
{
    Branch *door =
        branch_join("door", "lucky = ({ name = 'car'; shared = true; stock = 0; weight = 96; },"
                            " { name = 'tv'; shared = true; stock = 999; weight = 3; },"
                            " { name = 'nothing'; });");
    int televisions = 0;
    for (int i = 0; i < 200; i++)
        televisions += g_str_equal(branch_draw(door, NULL).name, "tv");
    /* 150, give or take six standard deviations. */
    assert_in_range(televisions, 113, 187);
}

TEST(a_daemon_gives_shared_prizes_and_tells_how_its_link_is)
{
    Kiosk *kiosk;
    assert_int_equal(kiosk_set_up((void **)&kiosk), 0);
    kiosk_start(kiosk, SMALL_STAGE "prizes = { " SHARED_TV(
                           "stock = 1; scene = 'won';") " };"
                                                        "scenes = { play = { }; won = { }; };");
    kiosk_await(kiosk, "/store/group/state", "none");
    Branch *door = branch_new("door", kiosk->state, SHARED_TV("stock = 1;"));
    branch_start(door);
    kiosk_await(kiosk, "/store/group/state", "online");
    kiosk_ask(kiosk, "send draw lucky");
    kiosk_await(kiosk, "/scene", "won");
    await(branches_number("SELECT count(*) FROM diorama.wins WHERE shown AND key = 'tv'") == 1);
    branch_cut(door);
    kiosk_await(kiosk, "/store/group/state", "offline");
    assert_contains(kiosk_ask(kiosk, "prizes {\"do\": \"list\"}"), "out of reach");
    assert_contains(kiosk_ask(kiosk, "prizes {\"do\": \"redeem\", \"code\": \"3333333333\"}"),
                    "unsure");
    assert_int_equal(kiosk_tear_down((void **)&kiosk), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(a_shared_prize_waits_for_a_group_except_in_a_rehearsal),
        GROUP_TEST(kiosks_have_one_stock_which_returns_and_restocks_refill),
        GROUP_TEST(the_lowest_limit_counts_and_no_kiosk_withdraws_anothers_prize),
        GROUP_TEST(a_prize_that_is_not_shared_has_a_stock_on_each_kiosk),
        GROUP_TEST(a_kiosk_that_joins_brings_its_wins_restocks_keys_and_plays),
        GROUP_TEST(any_till_redeems_a_code_once),
        GROUP_TEST(a_key_draws_once_in_the_group_even_through_a_renamed_pool),
        GROUP_TEST(a_renamed_prize_keeps_the_wins_of_other_kiosks),
        GROUP_TEST(a_day_is_the_groups_whatever_a_kiosks_clock_or_zone),
        GROUP_TEST(a_paced_prize_is_released_by_the_groups_clock),
        GROUP_TEST(the_others_share_the_chance_of_a_prize_that_has_run_out),
        GROUP_TEST(a_daemon_gives_shared_prizes_and_tells_how_its_link_is),
    };
    return cmocka_run_group_tests(tests, branches_set_up, NULL);
}
