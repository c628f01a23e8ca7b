#include "store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "show/prize.h"
#include "store/database.h"

/* clang-format off */
static const char format_1[] =
    "CREATE TABLE prizes (id INTEGER PRIMARY KEY, pool TEXT NOT NULL, name TEXT NOT NULL,\n"
    "  label TEXT NOT NULL, stock INTEGER, per_day INTEGER, position INTEGER,\n"
    "  won INTEGER NOT NULL DEFAULT 0, UNIQUE (pool, name));\n"
    "CREATE TABLE wins (id INTEGER PRIMARY KEY, code TEXT NOT NULL UNIQUE,\n"
    "  prize INTEGER NOT NULL REFERENCES prizes, label TEXT NOT NULL, won_at INTEGER NOT NULL,\n"
    "  day INTEGER NOT NULL, clock_day INTEGER NOT NULL, shown INTEGER NOT NULL DEFAULT 0,\n"
    "  redeemed_at INTEGER);\n"
    "CREATE TABLE daily_wins (prize INTEGER REFERENCES prizes, day INTEGER,\n"
    "  won INTEGER NOT NULL, PRIMARY KEY (prize, day)) WITHOUT ROWID;\n"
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
    "PRAGMA application_id = " G_STRINGIFY(SCHEMA_APPLICATION_ID);

/* Adds a win to the totals, or with a sign of "-" takes it out of them. */
#define COUNT_WIN(sign) \
    "  UPDATE prizes SET won = won " sign " 1 WHERE id = new.prize;\n" \
    "  INSERT INTO daily_wins SELECT new.prize, day, " sign "1\n" \
    "    FROM (SELECT new.day AS day UNION SELECT new.clock_day) WHERE true\n" \
    "    ON CONFLICT DO UPDATE SET won = won + excluded.won;\n" \
    "  INSERT INTO plays (day, hour, draws) VALUES (new.clock_day, new.hour, " sign "1)\n" \
    "    ON CONFLICT DO UPDATE SET draws = draws + excluded.draws;\n"

/* Once this kiosk has joined a group, each change to one of its wins waits to be sent. */
#define QUEUE_WIN \
    " WHEN (SELECT name NOTNULL FROM kiosk) BEGIN\n" \
    "  INSERT INTO unsent_wins VALUES (new.id, 1)\n" \
    "    ON CONFLICT DO UPDATE SET changes = changes + 1;\n" \
    "END;\n"

#define QUEUE_OFFERS " BEGIN UPDATE kiosk SET unsent_offers = unsent_offers + 1; END;\n"

/* Triggers keep the totals, so that nothing but an export costs more as the wins grow. */
static const char format_2[] =
    "ALTER TABLE prizes ADD family INTEGER NOT NULL DEFAULT 0;\n"
    "ALTER TABLE prizes ADD redeemed INTEGER NOT NULL DEFAULT 0;\n"
    "ALTER TABLE prizes ADD paced_uptime INTEGER;\n"
    "ALTER TABLE prizes ADD shared INTEGER NOT NULL DEFAULT 0;\n"
    "ALTER TABLE prizes ADD key TEXT NOT NULL DEFAULT '';\n"
    "ALTER TABLE prizes ADD was TEXT;\n"
    "UPDATE prizes SET key = prize_key(name);\n"
    "UPDATE prizes SET family = first FROM (SELECT id,\n"
    "  min(id) OVER (PARTITION BY key) AS first FROM prizes) AS named\n"
    "  WHERE named.id = prizes.id;\n"
    "UPDATE prizes SET redeemed = used FROM (SELECT prize, count(*) AS used FROM wins\n"
    "  WHERE redeemed_at NOTNULL GROUP BY prize) WHERE prize = id;\n"
    "CREATE INDEX prizes_by_family ON prizes (family);\n"

    "ALTER TABLE wins ADD hour INTEGER NOT NULL DEFAULT -1;\n"
    "ALTER TABLE wins ADD returned_at INTEGER;\n"
    "ALTER TABLE wins ADD once TEXT;\n"
    "CREATE INDEX wins_by_once ON wins (once) WHERE once NOTNULL;\n"
    "CREATE TABLE open_wins (win INTEGER PRIMARY KEY REFERENCES wins, scene TEXT,\n"
    "  noted_at INTEGER NOT NULL, noted_uptime INTEGER NOT NULL, trusted INTEGER NOT NULL,\n"
    "  noted_boot INTEGER NOT NULL);\n"

    "ALTER TABLE restocks ADD token TEXT;\n"
    "ALTER TABLE restocks ADD sent INTEGER NOT NULL DEFAULT 0;\n"
    "UPDATE restocks SET token = " SQL_RANDOM_TOKEN ";\n"

    "CREATE TABLE kiosk (id TEXT, name TEXT, epoch TEXT, slot INTEGER, secret TEXT,\n"
    "  session INTEGER NOT NULL DEFAULT 0, answered INTEGER NOT NULL DEFAULT 0,\n"
    "  cursor INTEGER NOT NULL DEFAULT 0, clock_offset INTEGER NOT NULL DEFAULT 0,\n"
    "  unsent_offers INTEGER NOT NULL DEFAULT 0);\n"
    "INSERT INTO kiosk DEFAULT VALUES;\n"
    "CREATE TABLE unsent_wins (win INTEGER PRIMARY KEY REFERENCES wins,\n"
    "  changes INTEGER NOT NULL);\n"
    "CREATE TABLE group_requests (token TEXT PRIMARY KEY, kind TEXT NOT NULL, code TEXT NOT NULL,\n"
    "  made_at INTEGER NOT NULL, confirmed INTEGER, sent INTEGER NOT NULL DEFAULT 0,\n"
    "  made_uptime INTEGER) WITHOUT ROWID;\n"
    "CREATE INDEX unsent_requests ON group_requests (made_at) WHERE NOT sent;\n"
    "CREATE TABLE group_kiosks (id TEXT PRIMARY KEY, name TEXT NOT NULL) WITHOUT ROWID;\n"
    "CREATE TABLE group_prizes (key TEXT PRIMARY KEY, family TEXT, pool TEXT, name TEXT,\n"
    "  label TEXT, offered INTEGER, shared INTEGER, stock INTEGER, per_day INTEGER, won INTEGER,\n"
    "  redeemed INTEGER, day INTEGER, won_today INTEGER) WITHOUT ROWID;\n"
    "CREATE TABLE group_wins (code TEXT PRIMARY KEY, pool TEXT NOT NULL, once TEXT)\n"
    "  WITHOUT ROWID;\n"
    "CREATE INDEX group_wins_by_once ON group_wins (once) WHERE once NOTNULL;\n"

    "CREATE TABLE plays (day INTEGER, hour INTEGER, rounds INTEGER NOT NULL DEFAULT 0,\n"
    "  taps INTEGER NOT NULL DEFAULT 0, draws INTEGER NOT NULL DEFAULT 0, kiosk_id TEXT,\n"
    "  sent INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (day, hour)) WITHOUT ROWID;\n"
    "CREATE INDEX unsent_plays ON plays (day) WHERE sent != rounds + taps;\n"
    "INSERT INTO plays (day, hour, rounds, taps) SELECT day, -1, rounds, taps FROM days;\n"
    "INSERT INTO plays (day, hour, draws) SELECT clock_day,\n"
    "  strftime('%H', won_at, 'unixepoch', 'localtime'), count(*) FROM wins GROUP BY 1, 2;\n"
    "DROP TABLE days;\n"
    "ALTER TABLE scores ADD name TEXT NOT NULL DEFAULT '';\n"
    "CREATE TABLE counters (name TEXT PRIMARY KEY, number, text TEXT) WITHOUT ROWID;\n"

    "DROP TRIGGER IF EXISTS count_win;\n"
    "CREATE TRIGGER count_win AFTER INSERT ON wins WHEN new.returned_at ISNULL BEGIN\n"
    COUNT_WIN("+")
    "  UPDATE prizes SET redeemed = redeemed + 1 WHERE id = new.prize AND new.redeemed_at NOTNULL;\n"
    "END;\n"
    "CREATE TRIGGER return_win AFTER UPDATE OF returned_at ON wins\n"
    "  WHEN old.returned_at ISNULL AND new.returned_at NOTNULL BEGIN\n"
    COUNT_WIN("-")
    "END;\n"
    "CREATE TRIGGER redeem_win AFTER UPDATE OF redeemed_at ON wins\n"
    "  WHEN old.redeemed_at ISNULL AND new.redeemed_at NOTNULL BEGIN\n"
    "  UPDATE prizes SET redeemed = redeemed + 1 WHERE id = new.prize;\n"
    "END;\n"
    "CREATE TRIGGER queue_new_win AFTER INSERT ON wins" QUEUE_WIN
    "CREATE TRIGGER queue_changed_win AFTER UPDATE ON wins" QUEUE_WIN
    "CREATE TRIGGER queue_new_offer AFTER INSERT ON prizes" QUEUE_OFFERS
    "CREATE TRIGGER queue_changed_offer AFTER UPDATE OF label, stock, per_day, position, family,\n"
    "  shared, was ON prizes" QUEUE_OFFERS;
/* clang-format on */

static void sql_prize_key(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    const char *name = (const char *)sqlite3_value_text(values[0]);
    sqlite3_result_text(context, prize_key(name ?: ""), -1, g_free);
}

/* A new store is made by the same steps, so it cannot differ from one that was brought along. */
bool schema_upgrade(sqlite3 *database, int version)
{
    static const char *const steps[SCHEMA_VERSION] = {format_1, format_2};
    sqlite3_create_function(database, "prize_key", 1, SQLITE_UTF8, NULL, sql_prize_key, NULL, NULL);
    for (int step = version; step < SCHEMA_VERSION; step++) {
        if (sqlite3_exec(database, steps[step], NULL, NULL, NULL))
            return false;
    }
    return !sqlite3_exec(database, "PRAGMA user_version = " G_STRINGIFY(SCHEMA_VERSION), NULL, NULL,
                         NULL);
}

sqlite3 *schema_new_database(void)
{
    sqlite3 *database;
    if (sqlite3_open(":memory:", &database) || !schema_upgrade(database, 0))
        g_error("cannot make a store in memory: %s", sqlite3_errmsg(database));
    return database;
}

bool schema_give_to_service(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat status;
    if (geteuid() == 0 && stat(folder, &status) == 0 && status.st_uid != 0 &&
        lchown(path, status.st_uid, status.st_gid) < 0)
        return error_set(error, "cannot give it to its folder's owner: %s", g_strerror(errno));
    return true;
}

static bool write_empty_store(const char *path, GError **error)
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
    return written && schema_give_to_service(path, error);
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
        (errno == ENOENT ? write_empty_store(path, error)
                         : error_set(error, "cannot be reached: %s", g_strerror(errno)));
    close(folder_fd);
    return present;
}
