#include "store/stock.h"

#include "base/nearest.h"
#include "store/database.h"

/* A prize of a show, with its place among all of them. */
typedef struct {
    const char *pool;
    const Prize *prize;
    int64_t id; /* 0 until its row is found */
} Offer;

static GArray *list_offers(const Show *show)
{
    GArray *offers = g_array_new(false, false, sizeof(Offer));
    for (int pool = 0; pool < show->pool_count; pool++) {
        for (int prize = 0; prize < show->pools[pool].prize_count; prize++) {
            const Offer offer = {show->pools[pool].name, &show->pools[pool].prizes[prize], 0};
            g_array_append_val(offers, offer);
        }
    }
    return offers;
}

/* Takes the first row whose id nobody has yet. */
static void claim(Store *store, Offer *offer, GHashTable *claimed, sqlite3_stmt *rows)
{
    while (!offer->id && database_next(store, rows)) {
        const int id = sqlite3_column_int(rows, 0);
        if (g_hash_table_add(claimed, GINT_TO_POINTER(id)))
            offer->id = id;
    }
}

/* The surest matches go first, so that no guess takes a row from the prize that owns it. */
static void find_rows(Store *store, Offer *offers, int count, GHashTable *claimed)
{
    for (Offer *offer = offers; offer < offers + count; offer++)
        claim(store, offer, claimed,
              SQL_QUERY(store, "SELECT id FROM prizes WHERE pool = ? AND name = ?",
                        SQL_TEXT(offer->pool), SQL_TEXT(offer->prize->name)));
    for (Offer *offer = offers; offer < offers + count; offer++)
        claim(store, offer, claimed,
              SQL_QUERY(store,
                        "SELECT id FROM prizes WHERE position NOTNULL"
                        " AND (name = ?2 COLLATE NOCASE OR (pool = ?1 AND label = ?3))"
                        " ORDER BY position",
                        SQL_TEXT(offer->pool), SQL_TEXT(offer->prize->name),
                        SQL_TEXT(offer->prize->labels[0])));
}

static void write_offer(Store *store, const Offer *offer, int position)
{
    const Prize *prize = offer->prize;
    SQL_RUN(store,
            "INSERT INTO prizes (id, pool, name, label, stock, per_day, position)"
            " VALUES (nullif(?1, 0), ?2, ?3, ?4, nullif(?5, ?8), nullif(?6, ?8), ?7)"
            " ON CONFLICT (id) DO UPDATE SET (pool, name, label, stock, per_day, position) ="
            "  (?2, ?3, ?4, excluded.stock, excluded.per_day, ?7)"
            " WHERE (pool, name, label, stock, per_day, position) IS NOT"
            "  (?2, ?3, ?4, excluded.stock, excluded.per_day, ?7)",
            SQL_INT(offer->id), SQL_TEXT(offer->pool), SQL_TEXT(prize->name),
            SQL_TEXT(prize->labels[0]), SQL_INT(prize->stock), SQL_INT(prize->per_day),
            SQL_INT(position), SQL_INT(PRIZE_UNLIMITED));
}

void stock_note_pools(Store *store, const Show *show)
{
    g_autoptr(GArray) offers = list_offers(show);
    g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
    find_rows(store, (Offer *)offers->data, (int)offers->len, claimed);

    sqlite3_stmt *rows =
        database_query(store, "SELECT id FROM prizes WHERE position NOTNULL", NULL);
    while (database_next(store, rows)) {
        const int id = sqlite3_column_int(rows, 0);
        if (!g_hash_table_contains(claimed, GINT_TO_POINTER(id)))
            SQL_RUN(store, "UPDATE prizes SET position = NULL WHERE id = ?", SQL_INT(id));
    }
    for (unsigned i = 0; i < offers->len; i++)
        write_offer(store, &g_array_index(offers, Offer, i), (int)i);
}

bool store_set_pools(Store *store, const Show *show, GError **error)
{
    database_begin(store, TRANSACTION_WRITE);
    stock_note_pools(store, show);
    return database_end(store, error);
}

bool stock_tally(Store *store, const char *pool, const char *name, Day day, Day clock_day,
                 Tally *tally)
{
    /* While the two days differ either may be the true one, so both must have room. */
    sqlite3_stmt *row =
        SQL_QUERY(store,
                  "SELECT id, won,"
                  " (SELECT max(d.won) FROM daily_wins d WHERE prize = id AND day IN (?, ?)),"
                  " (SELECT sum(amount) FROM restocks WHERE prize = id)"
                  " FROM prizes WHERE pool = ? AND name = ?",
                  SQL_INT(day), SQL_INT(clock_day), SQL_TEXT(pool), SQL_TEXT(name));
    if (!database_next(store, row))
        return false;
    *tally = (Tally){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                     sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3)};
    return true;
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
        " FROM prizes LEFT JOIN (SELECT prize, count(*) AS used FROM wins"
        "  WHERE redeemed_at NOTNULL GROUP BY prize) ON prize = id"
        " WHERE position NOTNULL OR won > 0 ORDER BY position NULLS LAST, id",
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
        Tally tally = {0};
        stock_tally(store, line.pool, line.name, calendar.day, now->day, &tally);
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
        if (g_ascii_strcasecmp(line->name, name) == 0)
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
