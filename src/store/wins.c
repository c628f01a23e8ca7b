#include "store/wins.h"

#include <errno.h>
#include <math.h>
#include <sys/random.h>

#include "store/database.h"
#include "store/stock.h"

#define UNSHOWN_MAX_AGE_SECONDS 600
/* A Pi with no battery boots with the time that it last saved, which it does every hour. */
#define UNSHOWN_MAX_STALENESS_SECONDS 3600

static uint64_t random_bits(Store *store, Random *seeded)
{
    uint64_t bits = 0;
    if (seeded)
        return random_next(seeded);
    if (getentropy(&bits, sizeof bits) < 0)
        database_refuse(store, "the kernel gives no random numbers: %s", g_strerror(errno));
    return bits;
}

static bool is_available(const Prize *prize, const Tally *tally, double day_progress)
{
    if (prize->stock != PRIZE_UNLIMITED && tally->won - tally->restocked >= prize->stock)
        return false;
    if (prize->per_day == PRIZE_UNLIMITED)
        return true;
    /* The first is there at opening time, and the last some while before closing. */
    const double released = floor((double)prize->per_day * day_progress) + 1;
    return tally->won_today < prize->per_day &&
           (!prize->paced || (double)tally->won_today < released);
}

static bool read_tallies(Store *store, const PrizePool *pool, Day day, Day clock_day,
                         Tally *tallies)
{
    for (int i = 0; i < pool->prize_count; i++) {
        if (!stock_tally(store, pool->name, pool->prizes[i].name, day, clock_day, &tallies[i]))
            return false;
    }
    return true;
}

static int pick(const PrizePool *pool, const Tally *tallies, double day_progress, uint64_t bits)
{
    double total = 0;
    for (int i = 0; i < pool->prize_count; i++) {
        if (is_available(&pool->prizes[i], &tallies[i], day_progress))
            total += pool->prizes[i].weight;
    }
    double rest = total * ((double)(bits >> 11) * 0x1p-53);
    for (int i = 0; i < pool->prize_count; i++) {
        if (!is_available(&pool->prizes[i], &tallies[i], day_progress))
            continue;
        if (rest < pool->prizes[i].weight)
            return i;
        rest -= pool->prizes[i].weight;
    }
    return pool->fallback;
}

static Code unused_code(Store *store, Random *seeded)
{
    Code code;
    do
        code = code_from_bits(random_bits(store, seeded));
    while (SQL_RUN(store, "SELECT 1 FROM wins WHERE code = ?", SQL_TEXT(code.text)));
    return code;
}

static Day advance_day(Store *store, DayWatch *watch, const Moment *now)
{
    Calendar calendar = stock_calendar(store);
    calendar_advance(&calendar, watch, now);
    SQL_RUN(store,
            "UPDATE calendar SET (day, previous_day, behind_since) = (?1, ?2, ?3)"
            " WHERE (day, previous_day, behind_since) != (?1, ?2, ?3)",
            SQL_INT(calendar.day), SQL_INT(calendar.previous_day),
            SQL_INT(calendar.behind_since_unix));
    return calendar.day;
}

bool store_draw(Store *store, const DrawRequest *request, Win *win, GError **error)
{
    const PrizePool *pool = &request->show->pools[request->pool];
    const Moment *now = &request->now;
    g_autofree Tally *tallies = g_new0(Tally, pool->prize_count);
    DayWatch watch = *database_day_watch(store);

    database_begin(store, TRANSACTION_WRITE);
    const Day day = advance_day(store, &watch, now);
    if (!read_tallies(store, pool, day, now->day, tallies)) {
        /* The store could not be written when the show was loaded, or has been replaced. */
        stock_note_pools(store, request->show);
        if (!read_tallies(store, pool, day, now->day, tallies))
            database_refuse(store, "the pool \"%s\" cannot be stored", pool->name);
    }
    Win drawn = {.pool = request->pool, .clock_doubted = day != now->day};
    drawn.prize = pick(pool, tallies, request->day_progress, random_bits(store, request->seeded));
    Random code_stream = request->seeded ? (Random){random_next(request->seeded)} : (Random){0};
    drawn.code = unused_code(store, request->seeded && !store_path(store) ? &code_stream : NULL);

    sqlite3_stmt *row = SQL_QUERY(store,
                                  "INSERT INTO wins (code, prize, label, won_at, day, clock_day)"
                                  " VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
                                  SQL_TEXT(drawn.code.text), SQL_INT(tallies[drawn.prize].id),
                                  SQL_TEXT(pool->prizes[drawn.prize].labels[0]),
                                  SQL_INT(now->unix_seconds), SQL_INT(day), SQL_INT(now->day));
    while (database_next(store, row))
        drawn.id = sqlite3_column_int64(row, 0);
    if (!database_end(store, error))
        return false;
    *database_day_watch(store) = watch;
    *win = drawn;
    return true;
}

bool store_mark_shown(Store *store, int64_t win_id, GError **error)
{
    database_begin(store, TRANSACTION_WRITE);
    SQL_RUN(store, "UPDATE wins SET shown = 1 WHERE id = ?", SQL_INT(win_id));
    return database_end(store, error);
}

static bool find_prize(const Show *show, const char *pool_name, const char *name, Win *win)
{
    for (win->pool = 0; win->pool < show->pool_count; win->pool++) {
        const PrizePool *pool = &show->pools[win->pool];
        for (win->prize = 0; win->prize < pool->prize_count; win->prize++) {
            if (g_str_equal(pool->name, pool_name) &&
                g_str_equal(pool->prizes[win->prize].name, name))
                return true;
        }
    }
    return false;
}

bool store_find_unshown(Store *store, const Show *show, const Moment *now, Win *win, GError **error)
{
    database_begin(store, TRANSACTION_READ);
    sqlite3_stmt *row =
        SQL_QUERY(store,
                  "SELECT wins.id, code, pool, name FROM wins JOIN prizes ON prizes.id = prize"
                  " WHERE wins.id = (SELECT max(id) FROM wins) AND NOT shown AND redeemed_at ISNULL"
                  " AND won_at BETWEEN ? AND ?",
                  SQL_INT(now->unix_seconds - UNSHOWN_MAX_AGE_SECONDS),
                  SQL_INT(now->unix_seconds + UNSHOWN_MAX_STALENESS_SECONDS));
    Win found = {0};
    if (database_next(store, row) && code_parse(database_text(row, 1), &found.code) &&
        find_prize(show, database_text(row, 2), database_text(row, 3), &found))
        found.id = sqlite3_column_int64(row, 0);
    if (!database_end(store, error))
        return false;
    if (found.id)
        *win = found;
    return true;
}

static char *redeem_code(Store *store, const Code *code, const Moment *now)
{
    sqlite3_stmt *row =
        SQL_QUERY(store,
                  "SELECT format('%s (%s %s, won %s)', wins.label, pool, name,"
                  "  datetime(won_at, 'unixepoch', 'localtime')),"
                  " redeemed_at NOTNULL, datetime(redeemed_at, 'unixepoch', 'localtime')"
                  " FROM wins JOIN prizes ON prizes.id = prize WHERE code = ?",
                  SQL_TEXT(code->text));
    if (!database_next(store, row)) {
        database_refuse(store, "nobody won the code %s; check it for a slip", code->text);
        return NULL;
    }
    char *prize = g_strdup_printf("%s: %s", code->text, database_text(row, 0));
    if (sqlite3_column_int(row, 1))
        database_refuse(store, "already used on %s: %s", database_text(row, 2), prize);
    SQL_RUN(store, "UPDATE wins SET redeemed_at = ? WHERE code = ?", SQL_INT(now->unix_seconds),
            SQL_TEXT(code->text));
    return prize;
}

char *store_redeem(Store *store, const char *typed, const Moment *now, GError **error)
{
    g_autofree char *prize = NULL;
    Code code;
    database_begin(store, TRANSACTION_WRITE);
    if (code_parse(typed, &code))
        prize = redeem_code(store, &code, now);
    else
        database_refuse(store, "\"%s\" is not a prize code, which has %d of the characters %s",
                        typed, CODE_SYMBOLS, CODE_ALPHABET);
    return database_end(store, error) ? g_steal_pointer(&prize) : NULL;
}
