#include "store/records.h"

#include <string.h>

#include "store/database.h"

bool store_add_activity(Store *store, Activity activity, GError **error)
{
    database_begin(store, TRANSACTION_WRITE);
    SQL_RUN(store,
            "INSERT INTO plays (day, hour, rounds, taps) VALUES (?1, ?2, ?3, ?4)"
            " ON CONFLICT DO UPDATE SET rounds = rounds + ?3, taps = taps + ?4",
            SQL_INT(activity.day), SQL_INT(activity.hour), SQL_INT(activity.rounds),
            SQL_INT(activity.taps));
    return database_end(store, error);
}

static SqlValue sql_number(Value value)
{
    if (value.kind == VALUE_TEXT)
        return SQL_TEXT(NULL);
    return value.kind == VALUE_WHOLE ? SQL_INT(value.whole) : SQL_REAL(value.decimal);
}

static Value column_number(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_FLOAT
               ? value_number(sqlite3_column_double(row, column))
               : value_whole(sqlite3_column_int64(row, column));
}

bool store_add_score(Store *store, Day day, const char *counter, const Score *score, GError **error)
{
    database_begin(store, TRANSACTION_WRITE);
    SQL_RUN(store, "INSERT INTO scores VALUES (?, ?, ?, ?)", SQL_INT(day), SQL_TEXT(counter),
            sql_number(score->value), SQL_TEXT(score->name));
    return database_end(store, error);
}

Scoreboard *scoreboard_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

HighScores *scoreboard_table(Scoreboard *board, const char *counter)
{
    if (!g_hash_table_contains(board, counter))
        g_hash_table_insert(board, g_strdup(counter), g_new0(HighScores, 1));
    return g_hash_table_lookup(board, counter);
}

Scoreboard *store_scores(Store *store, Day day, GError **error)
{
    g_autoptr(GHashTable) board = scoreboard_new();
    database_begin(store, TRANSACTION_READ);
    sqlite3_stmt *row =
        SQL_QUERY(store, "SELECT counter, score, name FROM scores WHERE day = ? ORDER BY rowid",
                  SQL_INT(day));
    while (database_next(store, row)) {
        const Score score = score_of(column_number(row, 1), database_text(row, 2));
        high_scores_enter(scoreboard_table(board, database_text(row, 0)), &score);
    }
    return database_end(store, error) ? g_steal_pointer(&board) : NULL;
}

KeptCounters *kept_counters_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void kept_counters_set(KeptCounters *kept, const char *counter, Value value)
{
    const size_t text_bytes = value.text ? strlen(value.text) + 1 : 0;
    Value *copy = g_malloc(sizeof *copy + text_bytes);
    *copy = value_keep(value, (char *)(copy + 1), text_bytes);
    g_hash_table_insert(kept, g_strdup(counter), copy);
}

bool store_keep(Store *store, KeptCounters *kept, GError **error)
{
    database_begin(store, TRANSACTION_WRITE);
    GHashTableIter each;
    g_hash_table_iter_init(&each, kept);
    for (void *name, *data; g_hash_table_iter_next(&each, &name, &data);) {
        const Value *value = data;
        SQL_RUN(store, "REPLACE INTO counters VALUES (?, ?, ?)", SQL_TEXT(name), sql_number(*value),
                SQL_TEXT(value->text));
    }
    return database_end(store, error);
}

KeptCounters *store_kept(Store *store, GError **error)
{
    g_autoptr(GHashTable) kept = kept_counters_new();
    database_begin(store, TRANSACTION_READ);
    sqlite3_stmt *row = database_query(store, "SELECT name, number, text FROM counters", NULL);
    while (database_next(store, row)) {
        const bool is_text = sqlite3_column_type(row, 1) == SQLITE_NULL;
        Value value = is_text ? value_text("") : column_number(row, 1);
        value.text = (const char *)sqlite3_column_text(row, 2) ?: value.text;
        kept_counters_set(kept, database_text(row, 0), value);
    }
    return database_end(store, error) ? g_steal_pointer(&kept) : NULL;
}
