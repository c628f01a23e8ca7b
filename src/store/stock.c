#include "store/stock.h"

#include "base/nearest.h"
#include "store/database.h"
#include "store/group.h"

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

#define GROUP_FIGURES                                                                              \
    "SELECT ifnull(stock + (SELECT total(amount) FROM restocks JOIN prizes ON id = prize"          \
    "  WHERE NOT sent AND key = theirs.key), ?1), ifnull(per_day, ?1), won, redeemed,"             \
    " iif(day < ?2, 0, won_today), offered, shared, pool, name, label FROM group_prizes AS theirs"

/* `row` is of GROUP_FIGURES. The line's own count may be ahead, with wins that wait to be sent. */
static void take_group_figures(StockLine *line, sqlite3_stmt *row)
{
    line->group_won = MAX(line->won, sqlite3_column_int64(row, 2));
    line->group_redeemed = MAX(line->redeemed, sqlite3_column_int64(row, 3));
    line->elsewhere = !line->offered && sqlite3_column_int(row, 5);
    if (line->elsewhere)
        line->shared = sqlite3_column_int(row, 6);
    const bool limited = line->stock != PRIZE_UNLIMITED || line->per_day != PRIZE_UNLIMITED;
    if (line->offered && limited && !line->shared)
        return;
    line->won = line->group_won;
    line->redeemed = line->group_redeemed;
    line->won_today = MAX(line->shared ? 0 : line->won_today, sqlite3_column_int64(row, 4));
    if (line->elsewhere || (line->shared && sqlite3_column_int(row, 6))) {
        line->stock = sqlite3_column_int64(row, 0);
        line->per_day = sqlite3_column_int64(row, 1);
    }
}

static void add_group(Store *store, GArray *lines, Day today)
{
    g_autoptr(json_object) listed = json_object_new_array();
    for (unsigned i = 0; i < lines->len; i++) {
        StockLine *line = &g_array_index(lines, StockLine, i);
        g_autofree char *key = prize_key(line->name);
        sqlite3_stmt *row = SQL_QUERY(store, GROUP_FIGURES " WHERE key = ?3",
                                      SQL_INT(PRIZE_UNLIMITED), SQL_INT(today), SQL_TEXT(key));
        line->group_won = line->won;
        line->group_redeemed = line->redeemed;
        if (database_next(store, row))
            take_group_figures(line, row);
        json_object_array_add(listed, json_object_new_string(key));
    }
    sqlite3_stmt *row = SQL_QUERY(
        store,
        GROUP_FIGURES " WHERE family NOT IN (SELECT family FROM group_prizes"
                      "  WHERE key IN (SELECT value FROM json_each(?3)))"
                      " GROUP BY family HAVING max(offered) OR won > 0 ORDER BY pool, name",
        SQL_INT(PRIZE_UNLIMITED), SQL_INT(today), SQL_TEXT(json_object_to_json_string(listed)));
    while (database_next(store, row)) {
        StockLine line = {g_strdup(database_text(row, 7)), g_strdup(database_text(row, 8)),
                          g_strdup(database_text(row, 9)), .stock = PRIZE_UNLIMITED,
                          .per_day = PRIZE_UNLIMITED};
        take_group_figures(&line, row);
        g_array_append_val(lines, line);
    }
}

static GArray *read_lines(Store *store, const Moment *now)
{
    Calendar calendar = stock_calendar(store);
    calendar_advance(&calendar, &(DayWatch){0}, now);

    GArray *lines = g_array_new(false, false, sizeof(StockLine));
    g_array_set_clear_func(lines, clear_line);
    sqlite3_stmt *row = SQL_QUERY(
        store,
        "SELECT pool, name, label, position NOTNULL, ifnull(stock, ?1), ifnull(per_day, ?1), used,"
        " shared FROM prizes JOIN (SELECT family, sum(redeemed) AS used, sum(won) AS all_won,"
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
            .shared = sqlite3_column_int(row, 7),
            .group_won = -1,
            .group_redeemed = -1,
        };
        const Tally tally = stock_tally(store, line.pool, line.name, calendar.day, now->day);
        line.won = tally.won;
        line.won_today = tally.won_today;
        if (line.stock != PRIZE_UNLIMITED)
            line.stock += tally.restocked;
        g_array_append_val(lines, line);
    }
    const Membership membership = group_membership(store);
    if (membership.joined)
        add_group(store, lines,
                  (Day)((now->unix_seconds + membership.clock_offset_seconds) / SECONDS_PER_DAY));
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
    g_free(group_refresh(store));
    database_begin(store, TRANSACTION_WRITE);
    g_autoptr(GArray) lines = read_lines(store, now);
    const StockLine *line = find_line(store, lines, pool, name);
    if (line && line->stock == PRIZE_UNLIMITED)
        database_refuse(store, "\"%s\" has no stock to add to: it never runs out", name);
    else if (line)
        SQL_RUN(store,
                "INSERT INTO restocks SELECT id, ?, ?, " SQL_RANDOM_TOKEN ", 0 FROM prizes"
                " WHERE pool = ? AND name = ?",
                SQL_INT(amount), SQL_INT(now->unix_seconds), SQL_TEXT(line->pool),
                SQL_TEXT(line->name));
    if (!database_end(store, error) || !line)
        return false;
    *left = line->stock + amount - line->won;
    return true;
}
