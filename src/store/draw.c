#include "store/draw.h"

#include <errno.h>
#include <math.h>
#include <sys/random.h>

#include "store/database.h"
#include "store/offers.h"
#include "store/stock.h"

static uint64_t random_bits(Store *store, Random *seeded)
{
    uint64_t bits = 0;
    if (seeded)
        return random_next(seeded);
    if (getentropy(&bits, sizeof bits) < 0)
        database_refuse(store, "the kernel gives no random numbers: %s", g_strerror(errno));
    return bits;
}

static int64_t pace_seconds(const DrawRequest *request, const Prize *prize)
{
    return MAX(hours_longest_day_minutes(&request->show->hours) * 60 / prize->per_day, 1);
}

/*
 * With no clock to go by, one is released at the day's first draw, and the rest at their usual
 * pace after it. A time that is further off than that pace is from before a reboot.
 */
static int64_t release_uptime_seconds(const DrawRequest *request, const Prize *prize,
                                      const Tally *tally)
{
    const int64_t now = request->now.uptime_seconds;
    const bool afresh = request->now.trusted || tally->won_today == 0 ||
                        !tally->paced_uptime_seconds ||
                        tally->paced_uptime_seconds > now + pace_seconds(request, prize);
    return afresh ? now : tally->paced_uptime_seconds;
}

static bool is_available(const DrawRequest *request, const Prize *prize, const Tally *tally)
{
    if (!tally->offered ||
        (prize->stock != PRIZE_UNLIMITED && tally->won - tally->restocked >= prize->stock) ||
        (prize->per_day != PRIZE_UNLIMITED && tally->won_today >= prize->per_day))
        return false;
    if (!prize->paced)
        return true;
    if (!request->now.trusted)
        return release_uptime_seconds(request, prize, tally) <= request->now.uptime_seconds;
    /* The first is there at opening time, and the last some while before closing. */
    return (double)tally->won_today <= floor((double)prize->per_day * request->day_progress);
}

/* Returns whether the store has every entry on offer. */
static bool read_tallies(Store *store, const PrizePool *pool, Day day, Day clock_day,
                         Tally *tallies)
{
    bool complete = true;
    for (int i = 0; i < pool->prize_count; i++) {
        tallies[i] = stock_tally(store, pool->name, pool->prizes[i].name, day, clock_day);
        complete &= tallies[i].offered;
    }
    return complete;
}

static int pick(const DrawRequest *request, const Tally *tallies, uint64_t bits)
{
    const PrizePool *pool = &request->show->pools[request->pool];
    g_autofree double *weights = g_new0(double, pool->prize_count);
    double total = 0;
    for (int i = 0; i < pool->prize_count; i++) {
        if (is_available(request, &pool->prizes[i], &tallies[i]))
            total += weights[i] = pool->prizes[i].weight;
    }
    double rest = total * ((double)(bits >> 11) * 0x1p-53);
    for (int i = 0; i < pool->prize_count; i++) {
        if (rest < weights[i])
            return i;
        rest -= weights[i];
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

/* The same on every kiosk, however a scanner's Caps Lock is set. */
static char *hash_key(const char *once)
{
    g_autofree char *key = prize_key(once);
    g_autofree char *text = g_strconcat("diorama once ", key, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

/* A pool that has gone lives on in any that took over its prizes, so a rename frees no key. */
static bool has_drawn(Store *store, const char *pool, const char *hash)
{
    return SQL_RUN(store,
                   "SELECT 1 FROM wins JOIN prizes AS old ON old.id = prize"
                   " WHERE once = ?1 AND returned_at ISNULL AND (old.pool = ?2 OR"
                   "  (old.pool NOT IN (SELECT pool FROM prizes WHERE position NOTNULL) AND"
                   "   EXISTS (SELECT 1 FROM prizes AS a JOIN prizes AS b USING (family)"
                   "    WHERE a.pool = old.pool AND b.pool = ?2)))",
                   SQL_TEXT(hash), SQL_TEXT(pool));
}

static void write_win(Store *store, const DrawRequest *request, const Win *win, const Tally *tally,
                      Day day, const char *hash)
{
    const Prize *prize = &request->show->pools[win->pool].prizes[win->prize];
    const Moment *now = &request->now;
    SQL_RUN(store,
            "INSERT INTO wins (code, prize, label, won_at, day, clock_day, hour, once)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            SQL_TEXT(win->code.text), SQL_INT(tally->id), SQL_TEXT(prize->labels[0]),
            SQL_INT(now->unix_seconds), SQL_INT(day), SQL_INT(now->day), SQL_INT(now->hour),
            SQL_TEXT(hash));
    SQL_RUN(store, "INSERT INTO open_wins VALUES (last_insert_rowid(), ?, ?, ?, ?, ?)",
            SQL_TEXT(request->scene), SQL_INT(now->unix_seconds), SQL_INT(now->uptime_seconds),
            SQL_INT(now->trusted), SQL_INT(now->boot));
    if (prize->paced)
        SQL_RUN(
            store,
            "UPDATE prizes SET paced_uptime = ?"
            " WHERE family = (SELECT family FROM prizes WHERE id = ?)",
            SQL_INT(release_uptime_seconds(request, prize, tally) + pace_seconds(request, prize)),
            SQL_INT(tally->id));
}

bool store_draw(Store *store, const DrawRequest *request, Win *win, GError **error)
{
    const PrizePool *pool = &request->show->pools[request->pool];
    const Moment *now = &request->now;
    g_autofree Tally *tallies = g_new0(Tally, pool->prize_count);
    g_autofree char *hash = request->once ? hash_key(request->once) : NULL;
    DayWatch watch = *database_day_watch(store);

    database_begin(store, TRANSACTION_WRITE);
    const Day day = advance_day(store, &watch, now);
    if (!read_tallies(store, pool, day, now->day, tallies)) {
        /* Some are held back; or the store was not writable at the load, or has been replaced. */
        g_autoptr(Problems) doubts = problems_new();
        offers_note(store, request->show, doubts);
        read_tallies(store, pool, day, now->day, tallies);
    }
    Win drawn = {.pool = request->pool, .clock_doubted = day != now->day};
    if (!hash || !has_drawn(store, pool->name, hash)) {
        drawn.prize = pick(request, tallies, random_bits(store, request->seeded));
        Random codes = {request->seeded ? random_next(request->seeded) : 0};
        drawn.code = unused_code(store, request->seeded && !store_path(store) ? &codes : NULL);
        write_win(store, request, &drawn, &tallies[drawn.prize], day, hash);
    }
    if (!database_end(store, error))
        return false;
    *database_day_watch(store) = watch;
    *win = drawn;
    return true;
}
