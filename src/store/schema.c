#include "store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

/* The trigger keeps the totals, so that a draw costs the same however many wins there are. */
static const char tables[] =
    "CREATE TABLE prizes (id INTEGER PRIMARY KEY, pool TEXT NOT NULL, name TEXT NOT NULL,\n"
    "  label TEXT NOT NULL, stock INTEGER, per_day INTEGER, position INTEGER,\n"
    "  won INTEGER NOT NULL DEFAULT 0, UNIQUE (pool, name));\n"
    "CREATE TABLE wins (id INTEGER PRIMARY KEY, code TEXT NOT NULL UNIQUE,\n"
    "  prize INTEGER NOT NULL REFERENCES prizes, label TEXT NOT NULL, won_at INTEGER NOT NULL,\n"
    "  day INTEGER NOT NULL, clock_day INTEGER NOT NULL, shown INTEGER NOT NULL DEFAULT 0,\n"
    "  redeemed_at INTEGER);\n"
    "CREATE TABLE daily_wins (prize INTEGER REFERENCES prizes, day INTEGER,\n"
    "  won INTEGER NOT NULL, PRIMARY KEY (prize, day)) WITHOUT ROWID;\n"
    "CREATE TRIGGER count_win AFTER INSERT ON wins BEGIN\n"
    "  UPDATE prizes SET won = won + 1 WHERE id = new.prize;\n"
    "  INSERT INTO daily_wins VALUES (new.prize, new.day, 1)\n"
    "    ON CONFLICT DO UPDATE SET won = won + 1;\n"
    "  INSERT INTO daily_wins SELECT new.prize, new.clock_day, 1 WHERE new.clock_day != new.day\n"
    "    ON CONFLICT DO UPDATE SET won = won + 1;\n"
    "END;\n"
    "CREATE TABLE restocks (prize INTEGER NOT NULL REFERENCES prizes, amount INTEGER NOT NULL,\n"
    "  added_at INTEGER NOT NULL);\n"
    "CREATE INDEX restocks_by_prize ON restocks (prize);\n"
    "CREATE TABLE calendar (day INTEGER NOT NULL, previous_day INTEGER NOT NULL,\n"
    "  behind_since INTEGER NOT NULL);\n"
    "INSERT INTO calendar VALUES (-1, -1, -1);\n"
    "CREATE TABLE scores (day INTEGER NOT NULL, counter TEXT NOT NULL, score INTEGER NOT NULL);\n"
    "CREATE INDEX scores_by_day ON scores (day);\n"
    "CREATE TABLE days (day INTEGER PRIMARY KEY, rounds INTEGER NOT NULL,\n"
    "  taps INTEGER NOT NULL);\n"
    "PRAGMA application_id = " G_STRINGIFY(
        SCHEMA_APPLICATION_ID) ";\n"
                               "PRAGMA user_version = " G_STRINGIFY(SCHEMA_VERSION) ";\n";

sqlite3 *schema_new_database(void)
{
    sqlite3 *database;
    if (sqlite3_open(":memory:", &database) || sqlite3_exec(database, tables, NULL, NULL, NULL))
        g_error("cannot make a store in memory: %s", sqlite3_errmsg(database));
    return database;
}

static bool write_empty_store(const char *path, int folder_fd, GError **error)
{
    /* A journal whose store was moved away would be played into the new one. */
    g_autofree char *journal = g_strconcat(path, "-journal", NULL);
    unlink(journal);

    sqlite3 *database = schema_new_database();
    sqlite3_int64 size;
    void *bytes = sqlite3_serialize(database, "main", &size, 0);
    const bool written = g_file_set_contents_full(
        path, bytes, size, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0660,
        error);
    sqlite3_free(bytes);
    sqlite3_close(database);

    /* Made by root in the service's folder, it is the service's. SQLite does so for journals. */
    struct stat folder;
    if (written && geteuid() == 0 && fstat(folder_fd, &folder) == 0 && folder.st_uid != 0 &&
        lchown(path, folder.st_uid, folder.st_gid) < 0)
        return error_set(error, "cannot give it to its folder's owner: %s", g_strerror(errno));
    return written;
}

bool schema_create_file(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    const int folder_fd = g_mkdir_with_parents(folder, 0770) == 0
                              ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                              : -1;
    if (folder_fd < 0)
        return error_set(error, "cannot use its folder: %s", g_strerror(errno));

    /* Of two programs that start at once, the second must not replace the first one's store. */
    flock(folder_fd, LOCK_EX);
    struct stat status;
    const bool present =
        lstat(path, &status) == 0 ||
        (errno == ENOENT ? write_empty_store(path, folder_fd, error)
                         : error_set(error, "cannot be reached: %s", g_strerror(errno)));
    close(folder_fd);
    return present;
}
