/* A group whose links, cards and server fail, and what `diorama sync` refuses. */
#include <signal.h>
#include <string.h>

#include "branch.h"
#include "store/group.h"

#define THREE SHARED_TV("stock = 3;")

static Drawn win_and_show(Branch *branch)
{
    const Drawn drawn = branch_draw(branch, NULL);
    branch_close(branch, drawn, true);
    return drawn;
}

/* PORT, NAME and FOLDER stand for the server's. Gives the error, or "" once it is online. */
static const char *try_uri(const char *format)
{
    Branch *branch = branch_new("door", NULL, THREE);
    g_autoptr(GString) uri = g_string_new(format);
    g_autofree char *port = g_strdup_printf("%d", postgres_port());
    g_string_replace(uri, "PORT", port, 0);
    g_string_replace(uri, "NAME", branches_database(), 0);
    g_string_replace(uri, "FOLDER", postgres_path(""), 0);
    branch->uri = g_intern_string(uri->str);
    branch_start(branch);
    await(strstr(branch_log(branch), "left out") || strstr(branch_log(branch), "is in reach"));
    const char *error = branch_status(branch, "error");
    assert_null(strstr(branch_log(branch), "s3cret"));
    branch_stop(branch, SIGTERM);
    return error;
}

#define PLAIN_URI "postgresql://kiosk@127.0.0.1:PORT/NAME"

TEST(only_a_verified_server_is_used)
{
    g_setenv("PGSSLMODE", "disable", true);
    assert_contains(try_uri(PLAIN_URI), "diorama-sync/server.crt");
    g_unsetenv("PGSSLMODE");
    assert_contains(try_uri(PLAIN_URI "?sslrootcert=FOLDER/other.crt"), "verify failed");
    assert_contains(try_uri("postgresql://kiosk@office.invalid:PORT/NAME?hostaddr=127.0.0.1"
                            "&sslrootcert=FOLDER/server.crt"),
                    "as its certificate does");
    assert_string_equal(try_uri(PLAIN_URI "?sslrootcert=FOLDER/server.crt"), "");
    assert_string_equal(try_uri(PLAIN_URI "?sslmode=require"), "");
    assert_string_equal(try_uri("postgresql:///NAME?host=FOLDER&port=PORT&user=kiosk"), "");

    postgres_sql("postgres", "ALTER SYSTEM SET ssl = off");
    postgres_sql("postgres", "SELECT pg_reload_conf()");
    await(g_str_equal(postgres_sql("postgres", "SHOW ssl"), "off"));
    assert_contains(try_uri(PLAIN_URI "?sslrootcert=FOLDER/server.crt"), "Turn on ssl");
}

TEST(a_password_comes_only_from_the_credential)
{
    static const char *const uris[] = {"postgresql://kiosk:s3cret@127.0.0.1:1/x",
                                       "postgresql://kiosk:s3cret%zz@127.0.0.1:1/x", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(uris); i++) {
        const Outcome outcome =
            RUN_DIORAMA("sync", "--state", shop_folder(), "--database", uris[i]);
        assert_int_equal(outcome.status, 2);
        assert_null(strstr(outcome.err, "s3cret"));
    }
    assert_contains(try_uri("postgresql://boss@127.0.0.1:PORT/NAME?sslmode=disable"),
                    "diorama-sync/password");
}

TEST(a_newer_schema_and_a_second_service_are_refused)
{
    Branch *door = branch_join("door", THREE);
    assert_contains(RUN_DIORAMA("sync", "--state", door->folder, "--database", door->uri).err,
                    "is serving it");
    postgres_sql(branches_database(), "CREATE OR REPLACE FUNCTION diorama.format_version()"
                                      " RETURNS int LANGUAGE sql AS 'SELECT 2'");
    assert_int_equal(branch_draw_all(door), 0);
    assert_contains(branch_status(door, "error"), "newer Diorama");
    assert_int_equal(branches_number("SELECT diorama.format_version()"), 2);
}

TEST(a_kiosk_that_is_cut_off_plays_on_and_catches_up)
{
    Branch *door = branch_join("door", THREE), *cafe = branch_join("cafe", THREE);
    const Drawn earlier = win_and_show(door);
    branch_settle(door);
    branch_cut(door);
    const Drawn later = win_and_show(door);
    assert_string_equal(later.name, "nothing");
    assert_string_equal(branch_status(door, "unsent"), "1");
    assert_contains(PRIZES(door, "redeem", earlier.code).err, "cannot be sure");
    assert_contains(PRIZES(cafe, "redeem", later.code).err, "cut off from the group");
    const Outcome list = PRIZES(door, "list"), export = PRIZES(door, "export");
    assert_contains(list.out, "tv       3      1    2");
    assert_contains(list.err, "as last heard");
    assert_contains(export.out, later.code);
    assert_contains(export.err, "only this kiosk");

    relay_set(door->relay, RELAY_PASS);
    branch_settle(door);
    assert_int_equal(PRIZES(cafe, "redeem", later.code).status, 0);
    assert_int_equal(PRIZES(cafe, "redeem", earlier.code).status, 0);
    assert_int_equal(branches_number("SELECT count(*) FROM diorama.wins WHERE code_slot != kiosk"),
                     0);
}

/* The wait runs from the visitor's touch. Sync would itself go on for ten seconds, or for ever. */
static void assert_gives_up_in_time(Branch *branch)
{
    const int64_t began_usec = g_get_monotonic_time();
    assert_string_equal(branch_draw(branch, NULL).name, "nothing");
    const int64_t usec = g_get_monotonic_time() - began_usec;
    print_message("A draw that got no answer took %.2f s\n", usec_to_seconds(usec));
    assert_in_range(usec, GROUP_WAIT_USEC, GROUP_WAIT_USEC + 7 * USEC_PER_SEC);
}

TEST(a_server_or_a_service_that_hangs_holds_no_draw_past_its_limit)
{
    assert_in_range(GROUP_WAIT_USEC, 0, 2 * USEC_PER_SEC);
    Branch *door = branch_join("door", THREE);
    relay_set(door->relay, RELAY_HANG);
    assert_gives_up_in_time(door);
    branch_await(door, "offline");
    branch_mend(door);
    kill(door->pid, SIGSTOP);
    assert_gives_up_in_time(door);
    kill(door->pid, SIGCONT);
    branch_settle(door);
    assert_int_equal(branch_draw_all(door), 3);
}

TEST(a_lost_reply_neither_gives_twice_nor_loses_a_win)
{
    Branch *door = branch_join("door", THREE), *cafe = branch_join("cafe", THREE);
    const int lost = relay_replies_lost();
    relay_set(door->relay, RELAY_LOSE_THEN_PASS);
    const Drawn drawn = win_and_show(door);
    assert_string_equal(drawn.name, "tv");
    relay_set(door->relay, RELAY_LOSE_THEN_PASS);
    assert_contains(PRIZES(door, "redeem", drawn.code).out, "Redeemed");

    relay_set(door->relay, RELAY_LOSE_THEN_CUT);
    const Drawn unheard = win_and_show(door);
    assert_string_equal(unheard.name, "nothing");
    assert_int_equal(branch_draw_all(cafe), 1);
    branch_mend(door);
    assert_int_equal(branch_draw_all(cafe), 1);

    relay_set(door->relay, RELAY_LOSE_THEN_CUT);
    assert_contains(PRIZES(door, "redeem", unheard.code).err, "was not redeemed");
    assert_contains(PRIZES(cafe, "redeem", unheard.code).err, "the till at door");
    branch_mend(door);
    assert_contains(PRIZES(cafe, "redeem", unheard.code).out, "lucky nothing");
    assert_int_equal(relay_replies_lost() - lost, 4);
}

TEST(a_cloned_card_with_the_same_name_becomes_a_kiosk_of_its_own)
{
    Branch *door = branch_join("door", THREE);
    const Drawn drawn = win_and_show(door);
    assert_int_equal(PRIZES(door, "restock", "lucky", "tv", "1").status, 0);
    const char *folder = shop_folder();
    branch_stop(door, SIGKILL);
    const char *const copy[] = {"cp", "-r", door->folder, folder, NULL};
    assert_int_equal(run_program(copy).status, 0);
    branch_mend(door);
    Branch *clone = branch_new("door", folder, THREE);
    branch_mend(clone);
    assert_string_equal(win_and_show(clone).name, "tv");
    assert_int_equal(branch_draw_all(door) + branch_draw_all(clone), 2);
    branch_settle(clone);
    assert_contains(branch_status(clone, "warning"), "has this name");
    assert_int_equal(branches_number("SELECT count(DISTINCT code_slot) FROM diorama.wins"), 2);
    assert_int_equal(PRIZES(clone, "redeem", drawn.code).status, 0);
    assert_contains(PRIZES(door, "redeem", drawn.code).err, "already used");
}

TEST(a_restored_store_refills_nothing)
{
    Branch *door = branch_join("door", THREE);
    const Drawn drawn = win_and_show(door);
    const char *backup = scratch_path("backup.db");
    assert_int_equal(PRIZES(door, "backup", backup).status, 0);
    assert_int_equal(branch_draw_all(door), 2);
    assert_int_equal(PRIZES(door, "redeem", drawn.code).status, 0);
    assert_int_equal(PRIZES(door, "restore", backup, "--force").status, 0);
    assert_int_equal(branch_draw_all(door), 0);
    assert_contains(PRIZES(door, "redeem", drawn.code).err, "already used");
    assert_int_equal(branches_number("SELECT slot FROM diorama.kiosks WHERE NOT retired"), 1);
}

/* The cafe has a win and a redemption that the server loses, and is then switched off. */
static void check_recovery(void (*save)(void), void (*lose)(void))
{
    Branch *door = branch_join("door", THREE), *cafe = branch_join("cafe", THREE);
    Branch *gone = branch_join("gone", THREE);
    branch_stop(gone, SIGTERM);
    const Drawn drawn = win_and_show(door);
    branch_settle(door);
    save();
    branch_settle(door);
    branch_settle(cafe);
    assert_string_equal(win_and_show(cafe).name, "tv");
    assert_int_equal(PRIZES(cafe, "redeem", drawn.code).status, 0);
    branch_stop(cafe, SIGTERM);
    /* It is in touch, but hears of no redemption, having asked for no news. */
    assert_int_equal(PRIZES(door, "export").status, 0);
    lose();

    assert_int_equal(branch_draw_all(door), 0);
    branch_await(door, "recovering");
    assert_contains(branch_status(door, "error"), "cafe");
    assert_int_equal(PRIZES(door, "redeem", drawn.code).status, 1);
    assert_contains(PRIZES(door, "forget", "lost").err, "it has cafe, gone");
    assert_int_equal(PRIZES(door, "forget", "GONE").status, 0);
    branch_mend(cafe);
    assert_contains(PRIZES(door, "redeem", drawn.code).err, "already used");
    assert_int_equal(branch_draw_all(door) + branch_draw_all(cafe), 1);
}

static void save_nothing(void)
{
}

static void drop_schema(void)
{
    postgres_sql(branches_database(),
                 "SET client_min_messages = error; DROP SCHEMA diorama CASCADE");
}

TEST(so_does_one_that_was_emptied)
{
    check_recovery(save_nothing, drop_schema);
}

static void save_dump(void)
{
    postgres_run((const char *[]){"pg_dump", "-Fc", "-f", "dump", branches_database(), NULL});
}

static void restore_dump(void)
{
    postgres_run(
        (const char *[]){"pg_restore", "-1", "--clean", "-d", branches_database(), "dump", NULL});
}

TEST(so_does_one_restored_from_a_dump)
{
    check_recovery(save_dump, restore_dump);
}

static void save_files(void)
{
    postgres_stop();
    postgres_run((const char *[]){"/bin/cp", "-a", "data", "saved", NULL});
    postgres_start();
}

static void restore_files(void)
{
    postgres_stop();
    postgres_run((const char *[]){"/bin/mv", "data", "lost", NULL});
    postgres_run((const char *[]){"/bin/mv", "saved", "data", NULL});
    postgres_start();
}

TEST(a_server_whose_files_were_put_back_waits_for_every_kiosk)
{
    check_recovery(save_files, restore_files);
}

int main(void)
{
#ifdef __SANITIZE_THREAD__
    /* Skipped: test_twelve_kiosks puts the same threads through broken links. */
    return 77;
#endif
    const struct CMUnitTest tests[] = {
        GROUP_TEST(a_server_whose_files_were_put_back_waits_for_every_kiosk),
        GROUP_TEST(only_a_verified_server_is_used),
        GROUP_TEST(a_password_comes_only_from_the_credential),
        GROUP_TEST(a_newer_schema_and_a_second_service_are_refused),
        GROUP_TEST(a_kiosk_that_is_cut_off_plays_on_and_catches_up),
        GROUP_TEST(a_server_or_a_service_that_hangs_holds_no_draw_past_its_limit),
        GROUP_TEST(a_lost_reply_neither_gives_twice_nor_loses_a_win),
        GROUP_TEST(a_cloned_card_with_the_same_name_becomes_a_kiosk_of_its_own),
        GROUP_TEST(a_restored_store_refills_nothing),
        GROUP_TEST(so_does_one_that_was_emptied),
        GROUP_TEST(so_does_one_restored_from_a_dump),
    };
    return cmocka_run_group_tests(tests, branches_set_up, NULL);
}
