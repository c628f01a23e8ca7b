/*
 * Transactions, for the files of this folder. After a failure every statement does nothing and
 * has no rows, and database_end reports the first cause:
 *
 *     database_begin(store, TRANSACTION_WRITE);
 *     SQL_RUN(store, "UPDATE wins SET shown = 1 WHERE id = ?", SQL_INT(id));
 *     return database_end(store, error);
 */
#pragma once

#include <sqlite3.h>

#include "store/calendar.h"
#include "store/store.h"

/* A reader of all the wins takes this many in a transaction, so that no draw waits for it. */
#define BATCH_ROWS 2000

typedef enum {
    TRANSACTION_READ,
    TRANSACTION_WRITE,
} Transaction;

typedef struct {
    int type; /* SQLITE_INTEGER, SQLITE_FLOAT, or SQLITE_TEXT, which may be NULL */
    int64_t whole;
    double real;
    const char *text;
} SqlValue;

#define SQL_INT(value) ((SqlValue){SQLITE_INTEGER, .whole = (value)})
#define SQL_REAL(value) ((SqlValue){SQLITE_FLOAT, .real = (value)})
#define SQL_TEXT(value) ((SqlValue){SQLITE_TEXT, .text = (value)})

void database_begin(Store *store, Transaction kind);
/* Commits, and syncs to disk; or rolls back if anything failed. */
bool database_end(Store *store, GError **error);
/* Fails the transaction, for a reason that is not the file's. */
void database_refuse(Store *store, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* `sql` is a literal. The statement is the store's, and may be NULL. */
sqlite3_stmt *database_query(Store *store, const char *sql, const SqlValue *values);
/* Moves to the next row, if there is one. */
bool database_next(Store *store, sqlite3_stmt *rows);

/* For SQL with no parameters. */
void database_run(Store *store, const char *sql);

/* One value for each parameter of the SQL. */
#define SQL_QUERY(store, sql, ...) database_query(store, sql, (const SqlValue[]){__VA_ARGS__})
#define SQL_RUN(store, ...) database_next(store, SQL_QUERY(store, __VA_ARGS__))
#define SQL_NUMBER(store, ...) database_number(store, SQL_QUERY(store, __VA_ARGS__))

/* The first value of the first row, or 0. */
int64_t database_number(Store *store, sqlite3_stmt *rows);
/* Never NULL. Valid until the next row. */
const char *database_text(sqlite3_stmt *row, int column);

#define SQL_RANDOM_TOKEN "lower(hex(randomblob(16)))"
/* A member of the JSON object in the column `value`, as json_each gives it. */
#define JSON_COLUMN(name) " value ->> '" name "' AS " name

/* Reads every page, and fails the transaction if any is damaged. */
void database_check_whole(Store *store);
/* Fills the empty file at `path`. */
void database_copy_to(Store *store, const char *path);

/* Outlasts the connection, as the run does. */
DayWatch *database_day_watch(Store *store);
