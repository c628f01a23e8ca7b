#include "store/records.h"

#include "store/database.h"

bool store_add_activity(Store *store, Day day, Activity activity, GError **error)
{
    database_begin(store, TRANSACTION_WRITE);
    SQL_RUN(store,
            "INSERT INTO days VALUES (?1, ?2, ?3)"
            " ON CONFLICT DO UPDATE SET rounds = rounds + ?2, taps = taps + ?3",
            SQL_INT(day), SQL_INT(activity.rounds), SQL_INT(activity.taps));
    return database_end(store, error);
}

bool store_add_score(Store *store, Day day, Score score, GError **error)
{
    database_begin(store, TRANSACTION_WRITE);
    SQL_RUN(store, "INSERT INTO scores VALUES (?, ?, ?)", SQL_INT(day), SQL_TEXT(score.counter),
            SQL_INT(score.value));
    return database_end(store, error);
}

GArray *store_scores(Store *store, Day day, GError **error)
{
    g_autoptr(GArray) scores = g_array_new(false, false, sizeof(Score));
    database_begin(store, TRANSACTION_READ);
    sqlite3_stmt *row =
        SQL_QUERY(store, "SELECT counter, score FROM scores WHERE day = ?", SQL_INT(day));
    while (database_next(store, row)) {
        const Score score = {g_intern_string(database_text(row, 0)), sqlite3_column_int64(row, 1)};
        g_array_append_val(scores, score);
    }
    return database_end(store, error) ? g_steal_pointer(&scores) : NULL;
}
