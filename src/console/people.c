#include "console/people.h"

#include <errno.h>
#include <fcntl.h>
#include <gnutls/crypto.h>
#include <pthread.h>
#include <sqlite3.h>
#include <string.h>
#include <systemd/sd-id128.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/json_text.h"
#include "base/strings.h"

#define FORMAT 1
#define TOKEN_BYTES 16
#define BUSY_MSEC 5000
#define MAX_SESSIONS_EACH "20"
#define MAX_INVITATIONS "100"
/* To spare the SD card, a visit is noted at most this often. */
#define SEEN_SECONDS 3600

/* A link is timed since boot, because the kiosk's date may be wrong and may be put right. */
static const char schema[] =
    "CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, role INTEGER NOT NULL,"
    " name TEXT NOT NULL, name_key TEXT UNIQUE, password TEXT, seen_at INTEGER NOT NULL);"
    "CREATE TABLE sessions (token TEXT NOT NULL UNIQUE,"
    " person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE);"
    "CREATE TABLE invitations (token TEXT NOT NULL UNIQUE, role INTEGER NOT NULL,"
    " name TEXT NOT NULL, made_by INTEGER REFERENCES people ON DELETE CASCADE,"
    " is_first INTEGER NOT NULL, boot TEXT NOT NULL, until_uptime INTEGER NOT NULL);"
    "CREATE TABLE console (origin TEXT); INSERT INTO console VALUES (NULL);"
    "PRAGMA user_version = " G_STRINGIFY(FORMAT);

struct People {
    sqlite3 *database;
    pthread_mutex_t lock;
    sqlite3_stmt *rows; /* of the last query */
    GError *failure;    /* the transaction's first; later queries then do nothing */
    char boot[SD_ID128_STRING_MAX];
};

static bool next_row(People *people)
{
    const int result = people->failure ? SQLITE_DONE : sqlite3_step(people->rows);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        error_set(&people->failure, "The list of people cannot be used: %s.",
                  sqlite3_errmsg(people->database));
    return result == SQLITE_ROW;
}

/*
 * Returns whether there is a first row. `types` has a letter for each value: i for an int64_t, t
 * for a text, and h for a token, which is hashed.
 */
static bool query(People *people, const char *sql, const char *types, ...)
{
    sqlite3_finalize(people->rows);
    if (sqlite3_prepare_v2(people->database, sql, -1, &people->rows, NULL) && !people->failure)
        error_set(&people->failure, "%s", sqlite3_errmsg(people->database));
    va_list values;
    va_start(values, types);
    for (int i = 0; types[i]; i++) {
        if (types[i] == 'i') {
            sqlite3_bind_int64(people->rows, i + 1, va_arg(values, int64_t));
            continue;
        }
        const char *text = va_arg(values, const char *);
        char *copy = types[i] == 'h' ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1)
                                     : g_strdup(text);
        sqlite3_bind_text(people->rows, i + 1, copy, -1, g_free);
    }
    va_end(values);
    return next_row(people);
}

static int64_t number_at(const People *people, int column)
{
    return sqlite3_column_int64(people->rows, column);
}

static const char *text_at(const People *people, int column)
{
    return (const char *)sqlite3_column_text(people->rows, column);
}

static void begin(People *people, bool writes)
{
    pthread_mutex_lock(&people->lock);
    query(people, writes ? "BEGIN IMMEDIATE" : "BEGIN", "");
}

static bool end(People *people, GError **error)
{
    query(people, "COMMIT", "");
    GError *failure = g_steal_pointer(&people->failure);
    if (failure)
        sqlite3_exec(people->database, "ROLLBACK", NULL, NULL, NULL);
    pthread_mutex_unlock(&people->lock);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

static bool prepare_file(People *people, GError **error)
{
    sqlite3_busy_timeout(people->database, BUSY_MSEC);
    query(people, "PRAGMA foreign_keys = ON", "");
    begin(people, true);
    const int64_t format = query(people, "PRAGMA user_version", "") ? number_at(people, 0) : -1;
    if (format > FORMAT)
        error_set(&people->failure, "it was written by a newer Diorama");
    else if (format == 0 && sqlite3_exec(people->database, schema, NULL, NULL, NULL))
        error_set(&people->failure, "%s", sqlite3_errmsg(people->database));
    return end(people, error);
}

People *people_open(const char *state_dir, GError **error)
{
    g_autofree char *path = g_build_filename(state_dir, "console.db", NULL);
    /* SQLite would make it readable by all. */
    const int fd = g_mkdir_with_parents(state_dir, 0700) == 0
                       ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)
                       : -1;
    if (fd < 0) {
        error_set(error, "%s: %s%s", path, g_strerror(errno),
                  errno == EACCES ? "; use sudo, or name another folder with --state" : "");
        return NULL;
    }
    close(fd);
    g_autoptr(People) people = g_new(People, 1);
    *people = (People){.lock = PTHREAD_MUTEX_INITIALIZER};
    sd_id128_t boot = SD_ID128_NULL;
    sd_id128_get_boot(&boot);
    sd_id128_to_string(boot, people->boot);
    sqlite3_open(path, &people->database);
    if (prepare_file(people, error))
        return g_steal_pointer(&people);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

void people_free(People *people)
{
    sqlite3_finalize(people->rows);
    sqlite3_close(people->database);
    g_free(people);
}

const char *role_name(Role role)
{
    return (const char *[]){"stranger", "till", "manager"}[role];
}

bool people_have_manager(People *people)
{
    begin(people, false);
    const bool found = query(people, "SELECT 1 FROM people WHERE password NOTNULL", "");
    /* If it cannot be told, no link must be offered. */
    return !end(people, NULL) || found;
}

static int64_t now_seconds(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

Person people_identify(People *people, const char *token)
{
    Person person = {0};
    begin(people, false);
    if (query(people,
              "SELECT id, role, name, password NOTNULL, seen_at FROM sessions"
              " JOIN people ON id = person WHERE token = ?",
              "h", token)) {
        person = (Person){number_at(people, 0), (Role)number_at(people, 1),
                          .has_password = number_at(people, 3)};
        g_strlcpy(person.name, text_at(people, 2), sizeof person.name);
        if (ABS(number_at(people, 4) - now_seconds()) > SEEN_SECONDS)
            query(people, "UPDATE people SET seen_at = ? WHERE id = ?", "ii", now_seconds(),
                  person.id);
    }
    /* A full disk must not sign anybody out. */
    end(people, NULL);
    return person;
}

json_object *people_list(People *people)
{
    json_object *list = json_object_new_array();
    begin(people, false);
    for (bool more = query(people,
                           "SELECT id, role, name, password NOTNULL, seen_at FROM people"
                           " ORDER BY role DESC, id",
                           "");
         more; more = next_row(people)) {
        json_object *entry = json_object_new_object();
        json_add_integer(entry, "id", number_at(people, 0));
        json_add_text(entry, "role", role_name((Role)number_at(people, 1)));
        json_add_text(entry, "name", text_at(people, 2));
        json_add_flag(entry, "has_password", number_at(people, 3));
        json_add_integer(entry, "seen_at", number_at(people, 4));
        json_object_array_add(list, entry);
    }
    end(people, NULL);
    return list;
}

bool people_remove(People *people, int64_t id, GError **error)
{
    begin(people, true);
    const bool had_password =
        query(people, "DELETE FROM people WHERE id = ? RETURNING password NOTNULL", "i", id) &&
        number_at(people, 0);
    if (had_password && !query(people, "SELECT 1 FROM people WHERE password NOTNULL", "") &&
        !people->failure)
        error_set(&people->failure, "The last manager with a password cannot be removed.");
    return end(people, error);
}

char *people_find_password(People *people, const char *name, int64_t *id)
{
    g_autofree char *key = string_fold(name);
    char *hash = NULL;
    begin(people, false);
    if (query(people, "SELECT id, password FROM people WHERE name_key = ?", "t", key)) {
        *id = number_at(people, 0);
        hash = g_strdup(text_at(people, 1));
    }
    end(people, NULL);
    return hash;
}

bool people_set_password(People *people, int64_t id, const char *name, const char *hash,
                         const char *token, GError **error)
{
    g_autofree char *key = string_fold(name);
    begin(people, true);
    if (query(people, "SELECT 1 FROM people WHERE name_key = ? AND id != ?", "ti", key, id))
        error_set(&people->failure, "Another manager is called %s. Choose another name.", name);
    query(people, "UPDATE people SET name = ?, name_key = ?, password = ? WHERE id = ?", "ttti",
          name, key, hash, id);
    query(people, "DELETE FROM sessions WHERE person = ? AND token != ?", "ih", id, token);
    query(people, "DELETE FROM invitations WHERE is_first", "");
    return end(people, error);
}

static char *new_token(void)
{
    uint8_t bytes[TOKEN_BYTES];
    if (gnutls_rnd(GNUTLS_RND_KEY, bytes, sizeof bytes) < 0)
        g_error("there are no random numbers");
    GString *token = g_string_new(NULL);
    for (size_t i = 0; i < sizeof bytes; i++)
        g_string_append_printf(token, "%02x", bytes[i]);
    return g_string_free(token, false);
}

/* Ends the transaction. */
static char *end_with_session(People *people, int64_t id, GError **error)
{
    g_autofree char *token = new_token();
    query(people, "INSERT INTO sessions VALUES (?, ?)", "hi", token, id);
    query(people,
          "DELETE FROM sessions WHERE rowid IN (SELECT rowid FROM sessions WHERE person = ?"
          " ORDER BY rowid DESC LIMIT -1 OFFSET " MAX_SESSIONS_EACH ")",
          "i", id);
    return end(people, error) ? g_steal_pointer(&token) : NULL;
}

char *people_sign_in(People *people, int64_t id, GError **error)
{
    begin(people, true);
    return end_with_session(people, id, error);
}

bool people_sign_out(People *people, const char *token, GError **error)
{
    begin(people, true);
    /* With no password, they can never come back. */
    query(people,
          "DELETE FROM people WHERE password ISNULL"
          " AND id = (SELECT person FROM sessions WHERE token = ?)",
          "h", token);
    query(people, "DELETE FROM sessions WHERE token = ?", "h", token);
    return end(people, error);
}

static int64_t uptime_seconds(void)
{
    return clock_read_usec(CLOCK_BOOTTIME) / USEC_PER_SEC;
}

char *people_invite(People *people, const Invitation *invitation, GError **error)
{
    g_autofree char *token = new_token();
    begin(people, true);
    query(people,
          "DELETE FROM invitations WHERE boot != ? OR until_uptime < ?"
          " OR rowid <= (SELECT max(rowid) FROM invitations) - " MAX_INVITATIONS,
          "ti", people->boot, uptime_seconds());
    query(people, "INSERT INTO invitations VALUES (?, ?, ?, nullif(?, 0), ?, ?, ?)", "hitiiti",
          token, (int64_t)invitation->role, invitation->name, invitation->made_by,
          (int64_t)invitation->is_first, people->boot, uptime_seconds() + invitation->seconds);
    return end(people, error) ? g_steal_pointer(&token) : NULL;
}

static bool invitation_stands(People *people, const char *token)
{
    return query(people,
                 "SELECT 1 FROM invitations WHERE token = ? AND boot = ? AND until_uptime >= ?",
                 "hti", token, people->boot, uptime_seconds());
}

bool people_invitation_stands(People *people, const char *token)
{
    begin(people, false);
    const bool stands = invitation_stands(people, token);
    end(people, NULL);
    return stands;
}

char *people_join(People *people, const char *token, GError **error)
{
    begin(people, true);
    if (!invitation_stands(people, token) && !people->failure)
        error_set(&people->failure, "This link has been used, or is too old.");
    query(people,
          "INSERT INTO people (role, name, seen_at) SELECT role, name, ? FROM invitations"
          " WHERE token = ?",
          "ih", now_seconds(), token);
    const int64_t id = sqlite3_last_insert_rowid(people->database);
    query(people, "DELETE FROM invitations WHERE token = ?", "h", token);
    return end_with_session(people, id, error);
}

char *people_origin(People *people)
{
    begin(people, false);
    char *origin =
        query(people, "SELECT origin FROM console", "") ? g_strdup(text_at(people, 0)) : NULL;
    end(people, NULL);
    return origin;
}

bool people_set_origin(People *people, const char *origin, GError **error)
{
    begin(people, true);
    query(people, "UPDATE console SET origin = ?1 WHERE origin IS NOT ?1", "t", origin);
    return end(people, error);
}
