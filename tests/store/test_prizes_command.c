/* `diorama prizes`, as staff use it. */
#include <string.h>
#include <sys/stat.h>

#include "shop.h"
#include "store/records.h"

#define PRIZES(folder, ...) RUN_DIORAMA("prizes", __VA_ARGS__, "--state", folder)

static void assert_outcome(Outcome outcome, int status, const char *words)
{
    assert_contains(status ? outcome.err : outcome.out, words);
    assert_int_equal(outcome.status, status);
}

/* With one coffee won. */
static const char *open_shop(Win *win)
{
    const char *folder = shop_folder();
    g_autoptr(Show) show = shop_coffee_show("stock = 5; per_day = 2;");
    g_autoptr(Store) store = store_new(folder, STORE_CREATE);
    g_autoptr(GDateTime) local = g_date_time_new_now_local();
    *win = shop_draw(store, show, moment_now(local));
    return folder;
}

static void a_code_redeems_once(void **state G_GNUC_UNUSED)
{
    Win win;
    const char *folder = open_shop(&win);
    g_autofree char *lower = g_ascii_strdown(win.code.text, -1);
    g_auto(GStrv) halves = g_strsplit(lower, "-", 2);
    assert_outcome(PRIZES(folder, "redeem", halves[0], halves[1]), 0, "A coffee");
    shop_sql(folder, "UPDATE wins SET redeemed_at = 1801915200 WHERE redeemed_at NOTNULL");
    assert_outcome(PRIZES(folder, "redeem", win.code.text), 1, "already used on 2027-02-06 20:00");
    assert_int_equal(shop_sql(folder, "SELECT redeemed_at FROM wins"), 1801915200);
    assert_outcome(PRIZES(folder, "redeem", "33333-33333"), 1, "nobody won");
    assert_outcome(PRIZES(folder, "redeem", "%"), 1, "not a prize code");
}

static void list_shows_what_restock_adds(void **state G_GNUC_UNUSED)
{
    Win win;
    const char *folder = open_shop(&win);
    assert_outcome(PRIZES(folder, "restock", "lucky", "coffee", "10"), 0, "14 left");
    assert_outcome(PRIZES(folder, "redeem", win.code.text), 0, "Redeemed");
    g_setenv("STATE_DIRECTORY", folder, true);
    assert_string_equal(RUN_DIORAMA("prizes", "list").out,
                        "POOL   NAME     STOCK  WON  LEFT       TODAY  REDEEMED  LABEL\n"
                        "lucky  coffee   15     1    14         1/2    1         A coffee\n"
                        "lucky  nothing  -      0    unlimited  0      0         Try again\n");
    g_unsetenv("STATE_DIRECTORY");
}

static void mistakes_are_explained(void **state G_GNUC_UNUSED)
{
    Win win;
    const char *folder = open_shop(&win), *nowhere = shop_folder();
    assert_outcome(PRIZES(folder, "restock", "luky", "coffee", "1"), 1, "did you mean \"lucky\"");
    assert_outcome(PRIZES(folder, "restock", "lucky", "cofee", "1"), 1, "did you mean \"coffee\"");
    assert_outcome(PRIZES(folder, "restock", "lucky", "nothing", "1"), 1, "never runs out");
    assert_outcome(PRIZES(folder, "restock", "lucky", "coffee", "1.5"), 2, "whole number");
    assert_outcome(PRIZES(folder, "restock", "lucky", "coffee"), 2, "POOL NAME N");
    assert_outcome(PRIZES(folder, "export", "wins.csv"), 2, "add >");
    assert_outcome(PRIZES(folder, "redem", "x"), 2, "did you mean \"redeem\"");
    assert_int_equal(shop_sql(folder, "SELECT count(*) FROM restocks"), 0);

    assert_outcome(PRIZES(nowhere, "redeem", win.code.text), 1, "there is no store here");
    assert_false(g_file_test(nowhere, G_FILE_TEST_EXISTS));
}

static void the_export_is_safe_in_a_spreadsheet(void **state G_GNUC_UNUSED)
{
    const struct {
        const char *label, *cell;
    } cases[] = {
        {"免费咖啡", "免费咖啡"},  {"=1+1", "'=1+1"},
        {"-10% off", "'-10% off"}, {" @home", "' @home"},
        {"＋１", "'＋１"},         {"Tea, \\\"iced\\\"\\nto go", "\"Tea, \"\"iced\"\"\nto go\""},
        {"a;=1", "\"a;'=1\""},     {"Joe's'); DROP TABLE wins", "\"Joe's'); DROP TABLE wins\""},
    };
    const char *folder = shop_folder();
    g_autoptr(Store) store = store_new(folder, STORE_CREATE);
    g_autoptr(GString) expected =
        g_string_new("\uFEFFtime,pool,name,label,code,shown,redeemed\r\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *pool =
            g_strdup_printf("lucky = ({ name = \"gift\"; label = \"%s\"; });", cases[i].label);
        g_autoptr(Show) show = shop_show(pool);
        const Win win = shop_draw(store, show, SHOP_NOON);
        g_string_append_printf(expected, "2027-02-06 12:00:00,lucky,gift,%s,%s,no,\r\n",
                               cases[i].cell, win.code.text);
    }
    assert_string_equal(PRIZES(folder, "export").out, expected->str);

    const Day day = SHOP_NOON.day;
    assert_true(store_add_activity(store, (Activity){day, 12, 1, 20}, NULL));
    assert_true(store_add_activity(store, (Activity){day, 13, 2, 30}, NULL));
    assert_true(store_add_activity(store, (Activity){day - 1, 9, 0, 4}, NULL));
    assert_string_equal(
        PRIZES(folder, "export", "days").out,
        "\uFEFFdate,rounds,taps,draws\r\n2027-02-05,0,4,0\r\n2027-02-06,3,50,8\r\n");
    assert_string_equal(PRIZES(folder, "export", "hours").out,
                        "\uFEFFdate,hour,rounds,taps,draws\r\n2027-02-05,9,0,4,0\r\n"
                        "2027-02-06,12,1,20,8\r\n2027-02-06,13,2,30,0\r\n");
}

static void a_backup_is_private_and_whole(void **state G_GNUC_UNUSED)
{
    Win win;
    const char *folder = open_shop(&win), *elsewhere = shop_folder();
    const char *backup = scratch_write("backup.db", "Last night's.");
    assert_int_equal(chmod(backup, 0644), 0);
    assert_outcome(PRIZES(folder, "backup", backup), 0, "Saved");
    struct stat status;
    assert_int_equal(stat(backup, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_outcome(PRIZES(folder, "backup", shop_file(folder)), 1, "the store itself");
    assert_outcome(PRIZES(folder, "backup", folder), 1, "is not a file");

    assert_outcome(PRIZES(elsewhere, "restore", backup), 0, "Restored");
    assert_string_equal(PRIZES(elsewhere, "export").out, PRIZES(folder, "export").out);
    assert_outcome(PRIZES(elsewhere, "redeem", win.code.text), 0, "A coffee");
}

static void a_restore_loses_nothing_unasked(void **state G_GNUC_UNUSED)
{
    Win win;
    const char *folder = open_shop(&win), *backup = scratch_path("earlier.db");
    assert_outcome(PRIZES(folder, "backup", backup), 0, "Saved");
    assert_outcome(PRIZES(folder, "redeem", win.code.text), 0, "Redeemed");
    assert_outcome(PRIZES(folder, "restore", backup), 1, "lacks 1 of");
    assert_outcome(PRIZES(folder, "restore", scratch_write("notes.txt", "Not a store."), "--force"),
                   1, "damaged");
    assert_outcome(PRIZES(folder, "redeem", win.code.text), 1, "already used");

    assert_outcome(PRIZES(folder, "restore", backup, "--force"), 0, "diorama.db.replaced-");
    assert_outcome(PRIZES(folder, "redeem", win.code.text), 0, "Redeemed");
    assert_true(g_file_set_contents(shop_file(folder), "This was a store.", -1, NULL));
    assert_outcome(PRIZES(folder, "backup", backup), 1, "damaged");
    assert_outcome(PRIZES(folder, "restore", backup), 0, "diorama.db.replaced-");
    assert_contains(PRIZES(folder, "export").out, win.code.text);
}

int main(void)
{
    g_setenv("TZ", "CST-8", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_code_redeems_once),
        cmocka_unit_test(list_shows_what_restock_adds),
        cmocka_unit_test(mistakes_are_explained),
        cmocka_unit_test(the_export_is_safe_in_a_spreadsheet),
        cmocka_unit_test(a_backup_is_private_and_whole),
        cmocka_unit_test(a_restore_loses_nothing_unasked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
