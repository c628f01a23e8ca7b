#include "store/plays.h"

#include "store/database.h"
#include "store/group.h"

/* Each row has a day, an hour and the four counts. */
static void add_rows(Store *store, sqlite3_stmt *row, Day first, Plays *plays)
{
    while (database_next(store, row)) {
        const unsigned hour = sqlite3_column_int(row, 1);
        PlayCounts *const totals[] = {&plays->days[sqlite3_column_int(row, 0) - first],
                                      hour < HOURS_PER_DAY ? &plays->hours[hour] : NULL};
        for (size_t i = 0; i < G_N_ELEMENTS(totals) && totals[i]; i++) {
            totals[i]->rounds += sqlite3_column_int64(row, 2);
            totals[i]->taps += sqlite3_column_int64(row, 3);
            totals[i]->draws += sqlite3_column_int64(row, 4);
            totals[i]->wins += sqlite3_column_int64(row, 5);
        }
    }
}

#define IN_DAYS(column) " typeof(" column ") = 'integer' AND " column " BETWEEN ?1 AND ?2"

static bool count_own(Store *store, Day first, int count, Plays *plays, GError **error)
{
    const SqlValue from = SQL_INT(first), to = SQL_INT(first + count - 1);
    database_begin(store, TRANSACTION_READ);
    add_rows(store,
             SQL_QUERY(store,
                       "SELECT day, hour, rounds, taps, draws, 0 FROM plays WHERE" IN_DAYS("day"),
                       from, to),
             first, plays);
    int64_t draws_left =
        SQL_NUMBER(store, "SELECT sum(draws) FROM plays WHERE" IN_DAYS("day"), from, to);
    int64_t id = database_number(store, database_query(store, "SELECT max(id) FROM wins", NULL));

    /* From the newest win back, until every draw of those days has been met. */
    for (; database_end(store, error); id -= BATCH_ROWS) {
        if (id <= 0 || draws_left <= 0)
            return true;
#define BATCH                                                                                      \
    " FROM wins WHERE id <= ?3 AND id > ?3 - " G_STRINGIFY(BATCH_ROWS) " AND returned_at ISNULL"   \
                                                                       " AND" IN_DAYS("clock_day")
        database_begin(store, TRANSACTION_READ);
        draws_left -= SQL_NUMBER(store, "SELECT count(*)" BATCH, from, to, SQL_INT(id));
        add_rows(store,
                 SQL_QUERY(store,
                           "SELECT clock_day, hour, 0, 0, 0, 1" BATCH " AND +prize IN"
                           " (SELECT id FROM prizes WHERE stock NOTNULL OR per_day NOTNULL)",
                           from, to, SQL_INT(id)),
                 first, plays);
    }
    return false;
}

bool store_count_plays(Store *store, Day first, int count, Plays *plays, char **caveat,
                       GError **error)
{
    const Day last = first + count - 1;
    json_object *question = sync_question("plays");
    json_add_integer(question, "first", first);
    json_add_integer(question, "last", last);
    g_autoptr(json_object) report = group_report(store, question, caveat);
    if (!report)
        return count_own(store, first, count, plays, error);
    database_begin(store, TRANSACTION_READ);
    add_rows(store,
             SQL_QUERY(store,
                       "SELECT value ->> 'day' AS day, value ->> 'hour', value ->> 'rounds',"
                       " value ->> 'taps', value ->> 'draws', value ->> 'wins' FROM json_each(?3)"
                       " WHERE" IN_DAYS("day"),
                       SQL_INT(first), SQL_INT(last), SQL_TEXT(json_text_of(report, "rows"))),
             first, plays);
    return database_end(store, error);
}
