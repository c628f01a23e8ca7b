#include "store/database.h"

#include <errno.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/error.h"
#include "store/schema.h"

#define LOCK_WAIT_MSEC 5000
/* A few milliseconds' reading. */
#define QUICKLY_CHECKED_PAGES 500
#define DAMAGE_ADVICE "it is left as it is: restore a backup, or move it away to start afresh"

struct Store {
    char *folder, *path; /* NULL in memory */
    StoreAccess access;
    sqlite3 *connection;    /* NULL until needed, and after trouble with the file */
    GHashTable *statements; /* by the address of their SQL */
    GError *failure;        /* the first of this transaction */
    bool file_failed;
    DayWatch day_watch;
};

static void finalize_statement(void *statement)
{
    sqlite3_finalize(statement);
}

const char *store_default_folder(void)
{
    return g_getenv("STATE_DIRECTORY") ?: STORE_DEFAULT_FOLDER;
}

Store *store_new(const char *folder, StoreAccess access)
{
    g_autofree char *path =
        folder ? g_build_filename(*folder ? folder : ".", STORE_FILE_NAME, NULL) : NULL;
    return store_new_at(path, access);
}

Store *store_new_at(const char *path, StoreAccess access)
{
    Store *store = g_new0(Store, 1);
    if (path) {
        store->path = g_canonicalize_filename(path, NULL);
        store->folder = g_path_get_dirname(store->path);
    }
    store->access = access;
    store->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize_statement);
    return store;
}

static void disconnect(Store *store)
{
    g_hash_table_remove_all(store->statements);
    sqlite3_close(g_steal_pointer(&store->connection));
}

void store_free(Store *store)
{
    if (!store)
        return;
    disconnect(store);
    g_hash_table_unref(store->statements);
    g_free(store->folder);
    g_free(store->path);
    g_free(store);
}

const char *store_path(const Store *store)
{
    return store->path;
}

const char *store_volatile_file_system(const Store *store)
{
    struct statfs status;
    if (!store->folder || statfs(store->folder, &status) < 0)
        return NULL;
    switch ((uint32_t)status.f_type) {
    case TMPFS_MAGIC:
        return "tmpfs";
    case RAMFS_MAGIC:
        return "ramfs";
    case OVERLAYFS_SUPER_MAGIC:
        return "overlay";
    default:
        return NULL;
    }
}

DayWatch *database_day_watch(Store *store)
{
    return &store->day_watch;
}

void database_refuse(Store *store, const char *format, ...)
{
    if (store->failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(&store->failure, "%s", message);
}

/* `detail` may be NULL. */
static void fail_file(Store *store, const char *what, const char *detail)
{
    store->file_failed = true;
    database_refuse(store, "%s: %s%s%s", store->path ?: "the store", what, detail ? ": " : "",
                    detail ?: "");
}

static void fail_sqlite(Store *store)
{
    const int system_error = sqlite3_system_errno(store->connection);
    switch (sqlite3_errcode(store->connection)) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        fail_file(store, "is damaged; " DAMAGE_ADVICE, NULL);
        break;
    case SQLITE_FULL:
        fail_file(store, "the disk is full", NULL);
        break;
    case SQLITE_READONLY:
        fail_file(store, "is read-only", NULL);
        break;
    case SQLITE_BUSY:
        fail_file(store, "another program keeps it locked", NULL);
        break;
    default:
        fail_file(store, sqlite3_errmsg(store->connection),
                  system_error ? g_strerror(system_error) : NULL);
    }
}

sqlite3_stmt *database_query(Store *store, const char *sql, const SqlValue *values)
{
    if (store->failure)
        return NULL;
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, sql);
    if (!statement) {
        if (sqlite3_prepare_v2(store->connection, sql, -1, &statement, NULL) != SQLITE_OK) {
            fail_sqlite(store);
            return NULL;
        }
        g_hash_table_insert(store->statements, (void *)sql, statement);
    }
    sqlite3_reset(statement);
    for (int i = 0; values && i < sqlite3_bind_parameter_count(statement); i++) {
        if (values[i].type == SQLITE_TEXT)
            sqlite3_bind_text(statement, i + 1, values[i].text, -1, SQLITE_TRANSIENT);
        else if (values[i].type == SQLITE_FLOAT)
            sqlite3_bind_double(statement, i + 1, values[i].real);
        else
            sqlite3_bind_int64(statement, i + 1, values[i].whole);
    }
    return statement;
}

bool database_next(Store *store, sqlite3_stmt *rows)
{
    if (store->failure)
        return false;
    const int result = sqlite3_step(rows);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        fail_sqlite(store);
    return result == SQLITE_ROW;
}

const char *database_text(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column) ?: "";
}

void database_run(Store *store, const char *sql)
{
    database_next(store, database_query(store, sql, NULL));
}

/* A statement that still has rows keeps the file locked. */
static void reset_statements(Store *store)
{
    sqlite3_stmt *statement = NULL;
    while (store->connection && (statement = sqlite3_next_stmt(store->connection, statement)))
        sqlite3_reset(statement);
}

int64_t database_number(Store *store, sqlite3_stmt *rows)
{
    return database_next(store, rows) ? sqlite3_column_int64(rows, 0) : 0;
}

static int64_t ask_number(Store *store, const char *sql)
{
    const int64_t number = database_number(store, database_query(store, sql, NULL));
    reset_statements(store);
    return number;
}

void database_check_whole(Store *store)
{
    sqlite3_stmt *row = database_query(store, "PRAGMA quick_check(1)", NULL);
    if (!database_next(store, row) || !g_str_equal(database_text(row, 0), "ok"))
        fail_file(store, "is damaged; " DAMAGE_ADVICE, NULL);
    reset_statements(store);
}

/* The caller closes it. */
static sqlite3 *copy_to(Store *store, const char *path)
{
    sqlite3 *copy = NULL;
    if (store->failure)
        return NULL;
    sqlite3_backup *backup = sqlite3_open(path, &copy)
                                 ? NULL
                                 : sqlite3_backup_init(copy, "main", store->connection, "main");
    const int result = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy);
    sqlite3_backup_finish(backup);
    if (result != SQLITE_DONE)
        fail_file(store, "cannot be copied", sqlite3_errstr(result));
    return copy;
}

void database_copy_to(Store *store, const char *path)
{
    sqlite3_close(copy_to(store, path));
}

static void upgrade(Store *store)
{
    if (store->access == STORE_READ) {
        sqlite3 *copy = copy_to(store, ":memory:");
        disconnect(store);
        store->connection = copy;
    }
    database_run(store, "BEGIN IMMEDIATE");
    /* Another program may have got there first. */
    const int version = (int)ask_number(store, "PRAGMA user_version");
    if (!store->failure && !schema_upgrade(store->connection, version))
        fail_sqlite(store);
    database_run(store, "COMMIT");
}

/*
 * A store is made whole, so even an empty file is one that has lost its wins. A show reads all of
 * it, once. A till cannot wait for that with a large one, and relies on the pages that it uses.
 */
static void check_contents(Store *store)
{
    const int64_t version = ask_number(store, "PRAGMA user_version");
    if (ask_number(store, "PRAGMA application_id") != SCHEMA_APPLICATION_ID || version < 1)
        fail_file(store, "is damaged, or not a Diorama store; " DAMAGE_ADVICE, NULL);
    else if (version > SCHEMA_VERSION)
        fail_file(store, "was written by a newer version of Diorama, which it needs", NULL);
    else if (store->access == STORE_CREATE || version < SCHEMA_VERSION ||
             ask_number(store, "PRAGMA page_count") <= QUICKLY_CHECKED_PAGES)
        database_check_whole(store);
    if (!store->failure && version < SCHEMA_VERSION)
        upgrade(store);
}

static void fail_lookup(Store *store, int code)
{
    if (code == ENOENT)
        fail_file(store, "there is no store here",
                  "play a show that has prizes first, or name its state folder with --state");
    else if (code == EACCES)
        fail_file(store, "is not yours to read", "use sudo, or join the group diorama");
    else
        fail_file(store, "cannot be read", g_strerror(code));
}

static void find_file(Store *store)
{
    g_autoptr(GError) error = NULL;
    struct stat status;
    if (store->access == STORE_CREATE && !schema_create_file(store->path, &error))
        fail_file(store, "cannot be created", error->message);
    else if (stat(store->path, &status) < 0 || eaccess(store->path, R_OK) < 0)
        fail_lookup(store, errno);
    else if (!S_ISREG(status.st_mode))
        fail_file(store, "is not a file", NULL);
    else if (store->access != STORE_READ &&
             (eaccess(store->path, W_OK) < 0 || eaccess(store->folder, W_OK) < 0))
        fail_file(store, "is read-only", g_strerror(errno));
}

/*
 * A rollback journal, not a write-ahead log: between transactions the one file is the whole store,
 * so a copy is a backup, and nothing of root's is left beside it. Even a reader opens it for
 * writing where it may, to roll back what a power cut interrupted.
 */
static void connect_file(Store *store)
{
    find_file(store);
    if (store->failure)
        return;
    if (sqlite3_open_v2(store->path, &store->connection, SQLITE_OPEN_READWRITE, NULL)) {
        fail_sqlite(store);
        return;
    }
    sqlite3_busy_timeout(store->connection, LOCK_WAIT_MSEC);
    /* EXTRA also syncs the folder, without which a power cut could bring the journal back. */
    database_run(store, "PRAGMA synchronous = EXTRA");
    database_run(store, "PRAGMA cache_size = -256");
    database_run(store, "PRAGMA temp_store = MEMORY");
    check_contents(store);
}

/* As when a backup is put in its place. */
static bool file_was_replaced(Store *store)
{
    int moved = 0;
    sqlite3_file_control(store->connection, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

void database_begin(Store *store, Transaction kind)
{
    if (store->connection && file_was_replaced(store))
        disconnect(store);
    if (!store->connection && store->path)
        connect_file(store);
    else if (!store->connection)
        store->connection = schema_new_database();
    database_run(store, kind == TRANSACTION_WRITE ? "BEGIN IMMEDIATE" : "BEGIN");
}

bool database_end(Store *store, GError **error)
{
    reset_statements(store);
    database_run(store, "COMMIT");
    if (!store->failure)
        return true;

    if (store->file_failed && store->path)
        disconnect(store);
    else
        sqlite3_exec(store->connection, "ROLLBACK", NULL, NULL, NULL);
    store->file_failed = false;
    g_propagate_error(error, g_steal_pointer(&store->failure));
    return false;
}
