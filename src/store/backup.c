#include "store/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/error.h"
#include "store/database.h"
#include "store/schema.h"

static bool fail_system(GError **error, const char *path)
{
    return error_set(error, "%s: %s", path, g_strerror(errno));
}

static bool is_whole(Store *store, GError **error)
{
    database_begin(store, TRANSACTION_READ);
    database_check_whole(store);
    return database_end(store, error);
}

/* Checking takes longer than copying, and to do it on the store would hold up draws and tills. */
static bool check_copy(Store *store, const char *path, GError **error)
{
    g_autoptr(Store) copy = store_new_at(path, STORE_READ);
    /* The store is the likelier to be at fault. */
    return is_whole(copy, NULL) || (is_whole(store, error) && is_whole(copy, error));
}

/* A checked copy beside `path`, for the caller to rename; or NULL. */
static char *copy_beside(Store *store, const char *path, int mode, GError **error)
{
    g_autofree char *copy = g_strconcat(path, ".XXXXXX", NULL);
    const int fd = g_mkstemp_full(copy, O_RDWR | O_CLOEXEC, mode);
    if (fd < 0) {
        fail_system(error, path);
        return NULL;
    }
    close(fd);
    database_begin(store, TRANSACTION_READ);
    database_copy_to(store, copy);
    if (database_end(store, error) && check_copy(store, copy, error))
        return g_steal_pointer(&copy);
    unlink(copy);
    return NULL;
}

static bool rename_durably(const char *from, const char *to, GError **error)
{
    if (rename(from, to) < 0)
        return fail_system(error, to);
    g_autofree char *folder = g_path_get_dirname(to);
    const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
    return true;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool store_backup(Store *store, const char *path, GError **error)
{
    if (is_same_file(path, store_path(store)))
        return error_set(error, "%s is the store itself; name another file", path);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_set(error, "%s is not a file; name one, such as diorama-backup.db", path);
    g_autofree char *copy = copy_beside(store, path, 0600, error);
    if (!copy || rename_durably(copy, path, error))
        return copy != NULL;
    unlink(copy);
    return false;
}

/*
 * Whatever was on the screen when the backup was made has long since been dealt with. A group takes
 * the store for a new kiosk's, so that it cannot issue again the codes that it has forgotten.
 */
static bool retire_past(Store *copy, GError **error)
{
    database_begin(copy, TRANSACTION_WRITE);
    database_run(copy, "DELETE FROM open_wins");
    database_run(copy, "UPDATE kiosk SET id = NULL");
    return database_end(copy, error);
}

/* Wins and redemptions of `live` that `copy` lacks. Both are in a transaction. */
static int64_t count_forgotten(Store *live, Store *copy)
{
    int64_t count = 0;
    sqlite3_stmt *wins = database_query(
        live, "SELECT code, redeemed_at NOTNULL FROM wins WHERE returned_at ISNULL", NULL);
    while (database_next(live, wins))
        count += !SQL_RUN(copy, "SELECT 1 FROM wins WHERE code = ? AND (redeemed_at NOTNULL) >= ?",
                          SQL_TEXT(database_text(wins, 0)), SQL_INT(sqlite3_column_int(wins, 1)));
    return count;
}

/* With its journal, which would otherwise be played into the new store. */
static bool set_aside(const char *path, char **aside, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S-%f");
    g_autofree char *name = g_strconcat(path, ".replaced-", time, NULL);
    g_autofree char *journal = g_strconcat(path, "-journal", NULL);
    g_autofree char *journal_aside = g_strconcat(name, "-journal", NULL);
    /* A link, as a show that found no store there for a moment would start a new one. */
    if (link(path, name) == 0)
        *aside = g_strdup(name);
    else if (errno != ENOENT)
        return fail_system(error, name);
    return rename(journal, journal_aside) == 0 || errno == ENOENT || fail_system(error, journal);
}

/* The old store is locked meanwhile, if it is sound enough to be, so no draw falls in between. */
static bool replace(Store *live, Store *copy, bool force, char **aside, GError **error)
{
    database_begin(live, TRANSACTION_WRITE);
    database_begin(copy, TRANSACTION_READ);
    const int64_t forgotten = force ? 0 : count_forgotten(live, copy);
    bool done = database_end(copy, error);
    if (done && forgotten)
        g_set_error(error, RESTORE_WOULD_FORGET, 0,
                    "the backup lacks %" PRId64 " of the store's wins or redemptions, so "
                    "prizes would be refilled or given twice; add --force if you mean that",
                    forgotten);
    done = done && !forgotten && set_aside(store_path(live), aside, error) &&
           rename_durably(store_path(copy), store_path(live), error);
    database_end(live, NULL);
    return done;
}

bool store_restore(const char *folder, const char *path, bool force, char **aside, GError **error)
{
    g_autoptr(Store) live = store_new(folder, STORE_WRITE);
    g_autoptr(Store) backup = store_new_at(path, STORE_READ);
    if (access(path, R_OK) < 0)
        return fail_system(error, path);
    if (g_mkdir_with_parents(folder, 0770) < 0)
        return fail_system(error, folder);
    g_autofree char *copy_path = copy_beside(backup, store_path(live), 0660, error);
    if (!copy_path)
        return false;
    g_autoptr(Store) copy = store_new_at(copy_path, STORE_WRITE);
    /* Whatever the umask, the group redeems. */
    const bool done = (chmod(copy_path, 0660) == 0 || fail_system(error, copy_path)) &&
                      schema_give_to_service(copy_path, error) && retire_past(copy, error) &&
                      replace(live, copy, force, aside, error);
    if (!done)
        unlink(copy_path);
    return done;
}
