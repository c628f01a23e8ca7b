#include "store/draw.h"

#include <errno.h>
#include <math.h>
#include <sys/random.h>

#include "store/claim.h"
#include "store/database.h"
#include "store/offers.h"
#include "store/stock.h"

typedef struct {
    Store *store;
    const DrawRequest *request;
    const PrizePool *pool;
    const char *hash; /* of its key, or NULL */
    Membership membership;
    Day day;
    Tally *tallies;
} Draw;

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
static bool read_tallies(const Draw *draw)
{
    bool complete = true;
    for (int i = 0; i < draw->pool->prize_count; i++) {
        draw->tallies[i] = stock_tally(draw->store, draw->pool->name, draw->pool->prizes[i].name,
                                       draw->day, draw->request->now.day);
        complete &= draw->tallies[i].offered;
    }
    return complete;
}

static bool is_the_groups(const Draw *draw, int place)
{
    return draw->pool->prizes[place].shared && store_path(draw->store);
}

/* 0 for one that is left out. */
static double weight_now(const Draw *draw, int place)
{
    const Prize *prize = &draw->pool->prizes[place];
    const Tally *tally = &draw->tallies[place];
    const bool in_play = is_the_groups(draw, place) ? draw->membership.joined && tally->offered
                                                    : is_available(draw->request, prize, tally);
    return in_play ? prize->weight : 0;
}

static double fraction_of(uint64_t bits)
{
    return (double)(bits >> 11) * 0x1p-53;
}

static int pick(const Draw *draw, uint64_t bits)
{
    double total = 0;
    for (int i = 0; i < draw->pool->prize_count; i++)
        total += weight_now(draw, i);
    double rest = total * fraction_of(bits);
    for (int i = 0; i < draw->pool->prize_count; i++) {
        if (rest < weight_now(draw, i))
            return i;
        rest -= weight_now(draw, i);
    }
    return draw->pool->fallback;
}

static int compare_times(const void *a, const void *b, void *data)
{
    const double *times = data, first = times[*(const int *)a], second = times[*(const int *)b];
    return (first > second) - (first < second);
}

/*
 * Adds what would be picked next, and next again, if shared prizes proved to have run out; and
 * returns the first such pick that is the kiosk's own. In a race where each takes an exponential
 * time at the rate of its weight, the first of any that are left has just its share of the chance.
 */
static int rank_wishes(const Draw *draw, int first, GArray *wishes)
{
    g_autofree double *times = g_new(double, draw->pool->prize_count);
    Random random = {random_bits(draw->store, draw->request->seeded)};
    int own = draw->pool->fallback;
    double own_time = INFINITY;
    for (int i = 0; i < draw->pool->prize_count; i++) {
        const double weight = weight_now(draw, i);
        const double time = -log1p(-fraction_of(random_next(&random)));
        times[i] = i == first ? -1 : weight > 0 ? time / weight : INFINITY;
        if (!is_the_groups(draw, i) && times[i] < own_time) {
            own = i;
            own_time = times[i];
        }
    }
    for (int i = 0; i < draw->pool->prize_count; i++) {
        if (times[i] < own_time)
            g_array_append_val(wishes, i);
    }
    g_array_sort_with_data(wishes, compare_times, times);
    return own;
}

static Code unused_code(const Draw *draw)
{
    Random *seeded = draw->request->seeded;
    Random codes = {seeded ? random_next(seeded) : 0};
    Code code;
    do {
        code = code_from_bits(
            random_bits(draw->store, seeded && !store_path(draw->store) ? &codes : NULL));
        if (draw->membership.joined)
            code = code_in_slot(code, &draw->membership.slot);
    } while (SQL_RUN(draw->store,
                     "SELECT 1 FROM wins WHERE code = ?1"
                     " UNION ALL SELECT 1 FROM group_wins WHERE code = ?1",
                     SQL_TEXT(code.text)));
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

/*
 * A pool that has gone lives on in any that took over its prizes, so a rename frees no key. What
 * was last heard of other kiosks' keys counts only `by_hearsay`.
 */
static bool has_drawn(const Draw *draw, bool by_hearsay)
{
    return draw->hash &&
           SQL_RUN(draw->store,
                   "SELECT 1 FROM (SELECT pool FROM wins JOIN prizes ON prizes.id = prize"
                   "  WHERE once = ?1 AND returned_at ISNULL"
                   "  UNION ALL SELECT pool FROM group_wins WHERE once = ?1 AND ?3) AS old"
                   " WHERE old.pool = ?2 OR"
                   "  (old.pool NOT IN (SELECT pool FROM prizes WHERE position NOTNULL) AND"
                   "   EXISTS (SELECT 1 FROM prizes AS a JOIN prizes AS b USING (family)"
                   "    WHERE a.pool = old.pool AND b.pool = ?2))",
                   SQL_TEXT(draw->hash), SQL_TEXT(draw->pool->name), SQL_INT(by_hearsay));
}

static void write_win(const Draw *draw, const Win *win, Day day)
{
    const DrawRequest *request = draw->request;
    const Prize *prize = &draw->pool->prizes[win->prize];
    const Tally *tally = &draw->tallies[win->prize];
    const Moment *now = &request->now;
    SQL_RUN(draw->store,
            "INSERT INTO wins (code, prize, label, won_at, day, clock_day, hour, once)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            SQL_TEXT(win->code.text), SQL_INT(tally->id), SQL_TEXT(prize->labels[0]),
            SQL_INT(now->unix_seconds), SQL_INT(day), SQL_INT(now->day), SQL_INT(now->hour),
            SQL_TEXT(draw->hash));
    SQL_RUN(draw->store, "INSERT INTO open_wins VALUES (last_insert_rowid(), ?, ?, ?, ?, ?)",
            SQL_TEXT(request->scene), SQL_INT(now->unix_seconds), SQL_INT(now->uptime_seconds),
            SQL_INT(now->trusted), SQL_INT(now->boot));
    if (prize->paced)
        SQL_RUN(
            draw->store,
            "UPDATE prizes SET paced_uptime = ?"
            " WHERE family = (SELECT family FROM prizes WHERE id = ?)",
            SQL_INT(release_uptime_seconds(request, prize, tally) + pace_seconds(request, prize)),
            SQL_INT(tally->id));
}

/*
 * Ends the transaction while it asks, and begins another. The win keeps its code whatever the
 * server did, so when it is sent it also puts right a grant that was never heard of.
 */
static bool draw_with_group(const Draw *draw, Win *win, GError **error)
{
    g_autoptr(GArray) wishes = g_array_new(false, false, sizeof(int));
    if (is_the_groups(draw, win->prize))
        win->prize = rank_wishes(draw, win->prize, wishes);
    const Claim claim = {draw->request, &draw->membership, wishes,
                         win->prize,    win->code,         draw->hash};
    const GroupRequest request = {"draw", claim.code.text, claim.code,
                                  draw->request->now.unix_seconds};
    group_open_request(draw->store, &request);
    if (!database_end(draw->store, error))
        return false;
    const ClaimAnswer answer = claim_ask(draw->store, &claim);

    database_begin(draw->store, TRANSACTION_WRITE);
    read_tallies(draw);
    if (answer.outcome == CLAIM_REFUSED || has_drawn(draw, !answer.sure)) {
        group_close_request(draw->store, &request,
                            answer.outcome == CLAIM_REFUSED ? REQUEST_OVER : REQUEST_TAKEN_BACK);
        win->code = (Code){0};
        return true;
    }
    const bool stands = group_close_request(draw->store, &request, REQUEST_OVER) &&
                        answer.outcome != CLAIM_CODE_TAKEN;
    const bool granted = stands && answer.granted >= 0;
    if (!stands)
        win->code = unused_code(draw);
    if (granted)
        win->prize = answer.granted;
    else if (weight_now(draw, win->prize) <= 0)
        win->prize = draw->pool->fallback;
    write_win(draw, win, granted ? answer.day : draw->day);
    return true;
}

bool store_draw(Store *store, const DrawRequest *request, Win *win, GError **error)
{
    const PrizePool *pool = &request->show->pools[request->pool];
    g_autofree Tally *tallies = g_new0(Tally, pool->prize_count);
    g_autofree char *hash = request->once ? hash_key(request->once) : NULL;
    Draw draw = {store, request, pool, hash, .tallies = tallies};
    DayWatch watch = *database_day_watch(store);

    database_begin(store, TRANSACTION_WRITE);
    draw.membership = group_membership(store);
    draw.day = advance_day(store, &watch, &request->now);
    if (!read_tallies(&draw)) {
        /* Some are held back; or the store was not writable at the load, or has been replaced. */
        g_autoptr(Problems) doubts = problems_new();
        offers_note(store, request->show, doubts);
        read_tallies(&draw);
    }
    Win drawn = {.pool = request->pool, .clock_doubted = draw.day != request->now.day};
    if (!has_drawn(&draw, false)) {
        drawn.prize = pick(&draw, random_bits(store, request->seeded));
        drawn.code = unused_code(&draw);
        if (!draw.membership.joined || !(hash || is_the_groups(&draw, drawn.prize)))
            write_win(&draw, &drawn, draw.day);
        else if (!draw_with_group(&draw, &drawn, error))
            return false;
    }
    if (!database_end(store, error))
        return false;
    *database_day_watch(store) = watch;
    *win = drawn;
    return true;
}
