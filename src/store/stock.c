#include "store/stock.h"

#include "base/nearest.h"
#include "store/database.h"

#define IN_FAMILY "(SELECT id FROM prizes WHERE family = entry.family)"

Tally stock_tally(Store *store, const char *pool, const char *name, Day day, Day clock_day)
{
    /* While the two days differ either may be the true one, so both must have room. */
    sqlite3_stmt *row = SQL_QUERY(
        store,
        "SELECT id, position NOTNULL, (SELECT sum(won) FROM prizes WHERE family = entry.family),"
        " (SELECT sum(won) FROM daily_wins WHERE prize IN " IN_FAMILY " AND day IN (?, ?)"
        "  GROUP BY day ORDER BY 1 DESC),"
        " (SELECT sum(amount) FROM restocks WHERE prize IN " IN_FAMILY "),"
        " (SELECT max(paced_uptime) FROM prizes WHERE family = entry.family)"
        " FROM prizes AS entry WHERE pool = ? AND name = ?",
        SQL_INT(day), SQL_INT(clock_day), SQL_TEXT(pool), SQL_TEXT(name));
    if (!database_next(store, row))
        return (Tally){0};
    return (Tally){sqlite3_column_int64(row, 0), sqlite3_column_int(row, 1),
                   sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3),
                   sqlite3_column_int64(row, 4), sqlite3_column_int64(row, 5)};
}

Calendar stock_calendar(Store *store)
{
    sqlite3_stmt *row =
        database_query(store, "SELECT day, previous_day, behind_since FROM calendar", NULL);
    if (!database_next(store, row))
        return CALENDAR_EMPTY;
    return (Calendar){sqlite3_column_int(row, 0), sqlite3_column_int(row, 1),
                      sqlite3_column_int64(row, 2)};
}

static void clear_line(void *data)
{
    StockLine *line = data;
    g_free(line->pool);
    g_free(line->name);
    g_free(line->label);
}

static GArray *read_lines(Store *store, const Moment *now)
{
    Calendar calendar = stock_calendar(store);
    calendar_advance(&calendar, &(DayWatch){0}, now);

    GArray *lines = g_array_new(false, false, sizeof(StockLine));
    g_array_set_clear_func(lines, clear_line);
    sqlite3_stmt *row = SQL_QUERY(
        store,
        "SELECT pool, name, label, position NOTNULL, ifnull(stock, ?1), ifnull(per_day, ?1), used"
        " FROM prizes JOIN (SELECT family, sum(redeemed) AS used, sum(won) AS all_won,"
        "  count(position) AS offers, max(id) AS last FROM prizes GROUP BY family) USING (family)"
        " WHERE position NOTNULL OR (offers = 0 AND all_won > 0 AND id = last)"
        " ORDER BY position NULLS LAST, id",
        SQL_INT(PRIZE_UNLIMITED));
    while (database_next(store, row)) {
        StockLine line = {
            .pool = g_strdup(database_text(row, 0)),
            .name = g_strdup(database_text(row, 1)),
            .label = g_strdup(database_text(row, 2)),
            .offered = sqlite3_column_int(row, 3),
            .stock = sqlite3_column_int64(row, 4),
            .per_day = sqlite3_column_int64(row, 5),
            .redeemed = sqlite3_column_int64(row, 6),
        };
        const Tally tally = stock_tally(store, line.pool, line.name, calendar.day, now->day);
        line.won = tally.won;
        line.won_today = tally.won_today;
        if (line.stock != PRIZE_UNLIMITED)
            line.stock += tally.restocked;
        g_array_append_val(lines, line);
    }
    return lines;
}

GArray *store_list(Store *store, const Moment *now, GError **error)
{
    database_begin(store, TRANSACTION_READ);
    g_autoptr(GArray) lines = read_lines(store, now);
    return database_end(store, error) ? g_steal_pointer(&lines) : NULL;
}

/* Refuses the transaction if there is none. Letter case counts only where it has to. */
static const StockLine *find_line(Store *store, const GArray *lines, const char *pool,
                                  const char *name)
{
    Nearest pools = {.typed = pool}, names = {.typed = name};
    const StockLine *found = NULL;
    g_autofree char *key = prize_key(name);
    bool pool_known = false;
    for (unsigned i = 0; i < lines->len; i++) {
        const StockLine *line = &g_array_index(lines, StockLine, i);
        if (!line->offered)
            continue;
        nearest_offer(&pools, line->pool);
        if (g_ascii_strcasecmp(line->pool, pool) != 0)
            continue;
        pool_known = true;
        nearest_offer(&names, line->name);
        if (g_str_equal(line->pool, pool) && g_str_equal(line->name, name))
            return line;
        g_autofree char *line_key = prize_key(line->name);
        if (g_str_equal(line_key, key))
            found = line;
    }
    if (found)
        return found;

    const Nearest *nearest = pool_known ? &names : &pools;
    g_autofree char *hint = nearest->best ? g_strdup_printf("did you mean \"%s\"?", nearest->best)
                                          : g_strdup("\"diorama prizes list\" names them all");
    database_refuse(store, "there is no %s \"%s\"; %s", pool_known ? "prize" : "pool",
                    nearest->typed, hint);
    return NULL;
}

bool store_restock(Store *store, const char *pool, const char *name, int64_t amount,
                   const Moment *now, int64_t *left, GError **error)
{
    database_begin(store, TRANSACTION_WRITE);
    g_autoptr(GArray) lines = read_lines(store, now);
    const StockLine *line = find_line(store, lines, pool, name);
    if (line && line->stock == PRIZE_UNLIMITED)
        database_refuse(store, "\"%s\" has no stock to add to: it never runs out", name);
    else if (line)
        SQL_RUN(store,
                "INSERT INTO restocks SELECT id, ?, ? FROM prizes WHERE pool = ? AND name = ?",
                SQL_INT(amount), SQL_INT(now->unix_seconds), SQL_TEXT(line->pool),
                SQL_TEXT(line->name));
    if (!database_end(store, error) || !line)
        return false;
    *left = line->stock + amount - line->won;
    return true;
}
