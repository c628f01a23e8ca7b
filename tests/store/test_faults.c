/* Kills, bad disks, bad files and other programs. */
#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shop.h"

#define SERVICE_ID 54321
#define PAGE_BYTES 4096

static bool try_draw(Store *store, const Show *show, Win *win, GError **error)
{
    return store_draw(store, &(DrawRequest){show, 0, SHOP_NOON, .day_progress = 1}, win, error);
}

static void assert_draw_fails(Store *store, const Show *show, const char *cause)
{
    g_autoptr(GError) error = NULL;
    Win win = {0};
    assert_false(try_draw(store, show, &win, &error));
    assert_string_equal(win.code.text, "");
    assert_contains(error->message, cause);
    assert_contains(error->message, STORE_FILE_NAME);
}

static int exit_status_of(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Writing a win to `screen_fd` stands for showing it. */
static void G_GNUC_NORETURN draw_until_killed(const char *folder, const Show *show, int screen_fd)
{
    Store *store = store_new(folder, STORE_CREATE);
    const Moment now = SHOP_NOON;
    Win win;
    while (try_draw(store, show, &win, NULL) && write(screen_fd, &win, sizeof win) == sizeof win &&
           store_note_win(store, &(WinNews){win.code, .shown = true}, &now, NULL))
        continue;
    _exit(1);
}

/* Adds what the child showed to `shown`. */
static void kill_one(const char *folder, const Show *show, Random *random, GArray *shown)
{
    int screen[2];
    assert_int_equal(pipe(screen), 0);
    const pid_t child = fork();
    if (child == 0)
        draw_until_killed(folder, show, screen[1]);
    close(screen[1]);
    /* Most kills come once it is drawing, however slow the machine; the rest as it starts. */
    Win win;
    if (shown->len && random_below(random, 5) && read(screen[0], &win, sizeof win) == sizeof win)
        g_array_append_val(shown, win);
    g_usleep(random_below(random, 20000));
    kill(child, SIGKILL);
    assert_int_equal(exit_status_of(child), 128 + SIGKILL);
    while (read(screen[0], &win, sizeof win) == sizeof win)
        g_array_append_val(shown, win);
    close(screen[0]);
}

static void kills_lose_nothing_and_give_nothing_twice(void **state G_GNUC_UNUSED)
{
    const char *folder = shop_folder();
    const int kills = shop_count(25, 500), stock = kills / 2;
    g_autofree char *limits = g_strdup_printf("stock = %d;", stock);
    g_autoptr(Show) show = shop_coffee_show(limits);
    g_autoptr(GArray) shown = g_array_new(false, false, sizeof(Win));
    g_autofree char *journal = g_strconcat(shop_file(folder), "-journal", NULL);
    Random random = {11};
    int mid_transaction = 0;
    for (int i = 0; i < kills; i++) {
        kill_one(folder, show, &random, shown);
        mid_transaction += g_file_test(journal, G_FILE_TEST_EXISTS);
    }

    g_autoptr(Store) store = store_new(folder, STORE_CREATE);
    shop_draw_all(store, show, SHOP_NOON);
    assert_int_equal(shop_sql(folder, "SELECT count(*) FROM wins WHERE label = 'A coffee'"), stock);
    assert_true(shop_sql(folder, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"));
    g_autoptr(GHashTable) codes = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < shown->len; i++) {
        Win *win = &g_array_index(shown, Win, i);
        assert_true(g_hash_table_add(codes, win->code.text));
        g_autofree char *sql =
            g_strdup_printf("SELECT count(*) FROM wins WHERE code = '%s' AND label = '%s'",
                            win->code.text, show->pools[0].prizes[win->prize].labels[0]);
        assert_int_equal(shop_sql(folder, sql), 1);
    }
    print_message("%d kills, %d left a journal; %u wins shown\n", kills, mid_transaction,
                  shown->len);
}

static void programs_that_draw_at_once_share_one_stock(void **state G_GNUC_UNUSED)
{
    const char *folder = shop_folder();
    g_autoptr(Show) show = shop_coffee_show("stock = 10;");
    pid_t children[3];
    for (size_t i = 0; i < G_N_ELEMENTS(children); i++) {
        children[i] = fork();
        if (children[i] == 0)
            _exit(shop_draw_all(store_new(folder, STORE_CREATE), show, SHOP_NOON));
    }
    int coffees = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(children); i++)
        coffees += exit_status_of(children[i]);
    assert_int_equal(coffees, 10);
}

static int writes_until_full;

static int fill_up(bool writing)
{
    return writing && writes_until_full-- <= 0 ? ENOSPC : 0;
}

static void a_disk_that_fills_at_any_write_spends_nothing(void **state G_GNUC_UNUSED)
{
    const char *folder = shop_folder();
    g_autoptr(Show) show = shop_coffee_show("stock = 3;");
    g_autoptr(Store) store = store_new(folder, STORE_CREATE);
    shop_draw(store, show, SHOP_NOON);
    int failures = 0;
    for (bool drawn = false; !drawn; failures += !drawn) {
        g_autoptr(GError) error = NULL;
        Win win;
        writes_until_full = failures;
        shop_hook_disk(fill_up);
        drawn = try_draw(store, show, &win, &error);
        shop_hook_disk(NULL);
        if (!drawn)
            assert_contains(error->message, "the disk is full");
        assert_int_equal(shop_sql(folder, "SELECT count(*) FROM wins"), 1 + drawn);
    }
    assert_in_range(failures, 5, 100);
    assert_int_equal(shop_draw_all(store, show, SHOP_NOON), 1);
}

static const char *folder_with_a_win(const Show *show)
{
    const char *folder = shop_folder();
    g_autoptr(Store) store = store_new(folder, STORE_CREATE);
    shop_draw(store, show, SHOP_NOON);
    return folder;
}

static void assert_refused_and_kept(const char *folder, const Show *show, const char *cause)
{
    g_autoptr(GBytes) before = shop_read_file(folder);
    g_autoptr(Store) store = store_new(folder, STORE_CREATE);
    g_autoptr(Problems) doubts = problems_new();
    assert_false(store_set_pools(store, show, doubts, NULL));
    assert_draw_fails(store, show, cause);
    g_autoptr(GBytes) after = shop_read_file(folder);
    assert_true(g_bytes_equal(before, after));
}

static void a_damaged_store_is_never_written(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("stock = 3;");
    const char *folder = folder_with_a_win(show);
    g_autoptr(GBytes) whole = shop_read_file(folder);
    gsize size;
    const char *bytes = g_bytes_get_data(whole, &size);
    for (gsize offset = 0; offset < size; offset += PAGE_BYTES) {
        g_autofree char *scribbled = g_memdup2(bytes, size);
        memset(scribbled + offset, 0x5a, PAGE_BYTES);
        const struct {
            const char *bytes;
            gsize size;
        } files[] = {{scribbled, size}, {bytes, offset}};
        for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
            assert_true(g_file_set_contents_full(shop_file(folder), files[i].bytes, files[i].size,
                                                 G_FILE_SET_CONTENTS_NONE, 0600, NULL));
            assert_refused_and_kept(folder, show, "damaged");
        }
    }
}

static void a_newer_or_foreign_store_is_never_written(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("stock = 3;");
    const char *folder = folder_with_a_win(show);
    shop_sql(folder, "PRAGMA user_version = 3");
    assert_refused_and_kept(folder, show, "newer version");
    shop_sql(folder, "PRAGMA application_id = 0");
    assert_refused_and_kept(folder, show, "not a Diorama store");
}

static void a_backup_put_in_place_is_used_at_once(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("stock = 3;");
    const char *backup = folder_with_a_win(show), *folder = shop_folder();
    g_autoptr(Store) store = store_new(folder, STORE_CREATE);
    assert_int_equal(shop_draw_all(store, show, SHOP_NOON), 3);
    assert_int_equal(g_rename(shop_file(backup), shop_file(folder)), 0);
    assert_int_equal(shop_draw_all(store, show, SHOP_NOON), 2);
}

static void a_store_that_is_moved_away_starts_afresh_on_the_same_day(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("per_day = 3;");
    const char *folder = shop_folder();
    g_autoptr(Store) store = store_new(folder, STORE_CREATE);
    assert_int_equal(shop_draw_all(store, show, SHOP_NOON), 3);
    assert_int_equal(g_rename(shop_file(folder), scratch_path("moved.db")), 0);
    assert_false(shop_draw(store, show, SHOP_NOON).clock_doubted);
    assert_int_equal(shop_sql(folder, "SELECT day FROM wins"), SHOP_NOON.day);
    assert_int_equal(shop_draw_all(store, show, SHOP_NOON), 2);
}

static void a_folder_that_cannot_be_made_is_named(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("stock = 3;");
    g_autoptr(Store) store = store_new(scratch_write("a-file", ""), STORE_CREATE);
    assert_draw_fails(store, show, "Not a directory");
}

/* Root may write anything, so where the tests run as root this stands down for a while. */
static void act_as_service(const char *folder)
{
    g_autofree char *scratch = g_path_get_dirname(folder);
    if (getuid() != 0)
        return;
    assert_int_equal(chmod(scratch, 0711) || g_mkdir_with_parents(folder, 0700), 0);
    assert_int_equal(chown(folder, SERVICE_ID, SERVICE_ID) || seteuid(SERVICE_ID), 0);
}

static int act_as_self(void **state G_GNUC_UNUSED)
{
    return seteuid(getuid());
}

static void a_read_only_store_gives_nothing_until_it_is_mended(void **state G_GNUC_UNUSED)
{
    g_autoptr(Show) show = shop_coffee_show("stock = 3;");
    const char *folder = shop_folder();
    act_as_service(folder);
    g_autoptr(Store) store = store_new(folder, STORE_CREATE);
    shop_draw(store, show, SHOP_NOON);

    assert_int_equal(chmod(folder, 0500), 0);
    assert_draw_fails(store, show, "read-only");
    assert_refused_and_kept(folder, show, "read-only");
    g_autoptr(Store) reader = store_new(folder, STORE_READ);
    const Moment now = SHOP_NOON;
    g_autoptr(GArray) lines = store_list(reader, &now, NULL);
    assert_int_equal(g_array_index(lines, StockLine, 0).won, 1);

    assert_int_equal(chmod(folder, 0), 0);
    g_autoptr(Store) stranger = store_new(folder, STORE_WRITE);
    assert_draw_fails(stranger, show, "use sudo");

    assert_int_equal(chmod(folder, 0700), 0);
    assert_int_equal(shop_draw_all(store, show, SHOP_NOON), 2);
}

static int die_at_a_late_write(bool writing)
{
    if (writing && writes_until_full-- <= 0)
        _exit(0);
    return 0;
}

static void what_root_makes_and_leaves_belongs_to_the_service(void **state)
{
    if (getuid() != 0)
        skip();
    g_autoptr(Show) show = shop_coffee_show("stock = 3;");
    const char *folder = shop_folder();
    act_as_service(folder);
    act_as_self(state);
    g_autoptr(Store) roots = store_new(folder, STORE_CREATE);
    shop_draw(roots, show, SHOP_NOON);

    const pid_t child = fork();
    if (child == 0) {
        writes_until_full = 8;
        shop_hook_disk(die_at_a_late_write);
        shop_draw(store_new(folder, STORE_WRITE), show, SHOP_NOON);
        _exit(1);
    }
    assert_int_equal(exit_status_of(child), 0);
    g_autofree char *journal = g_strconcat(shop_file(folder), "-journal", NULL);
    struct stat status;
    assert_int_equal(stat(journal, &status), 0);
    assert_int_equal(status.st_uid, SERVICE_ID);

    act_as_service(folder);
    g_autoptr(Store) services = store_new(folder, STORE_CREATE);
    assert_int_equal(shop_draw_all(services, show, SHOP_NOON), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kills_lose_nothing_and_give_nothing_twice),
        cmocka_unit_test(programs_that_draw_at_once_share_one_stock),
        cmocka_unit_test(a_disk_that_fills_at_any_write_spends_nothing),
        cmocka_unit_test(a_damaged_store_is_never_written),
        cmocka_unit_test(a_newer_or_foreign_store_is_never_written),
        cmocka_unit_test(a_backup_put_in_place_is_used_at_once),
        cmocka_unit_test(a_store_that_is_moved_away_starts_afresh_on_the_same_day),
        cmocka_unit_test(a_folder_that_cannot_be_made_is_named),
        cmocka_unit_test_teardown(a_read_only_store_gives_nothing_until_it_is_mended, act_as_self),
        cmocka_unit_test_teardown(what_root_makes_and_leaves_belongs_to_the_service, act_as_self),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
