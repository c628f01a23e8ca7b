#include "store/wins.h"

#include <stdlib.h>

#include "store/database.h"

/* How long a visitor waits at a kiosk that went dark: for a reboot, or less if they saw it. */
#define UNSHOWN_WAIT_SECONDS 120
#define SHOWN_WAIT_SECONDS 60
/* Two clocks that are read in whole seconds. */
#define CLOCK_SLACK_SECONDS 2

static void note(Store *store, const WinNews *news, const Moment *now)
{
    const int64_t id =
        SQL_NUMBER(store, "SELECT id FROM wins WHERE code = ?", SQL_TEXT(news->code.text));
    if (news->shown)
        SQL_RUN(store, "UPDATE wins SET shown = 1 WHERE id = ? AND NOT shown", SQL_INT(id));
    if (news->scene) {
        SQL_RUN(store,
                "UPDATE open_wins SET (scene, noted_at, noted_uptime, trusted, noted_boot)"
                " = (?, ?, ?, ?, ?) WHERE win = ?",
                SQL_TEXT(news->scene), SQL_INT(now->unix_seconds), SQL_INT(now->uptime_seconds),
                SQL_INT(now->trusted), SQL_INT(now->boot), SQL_INT(id));
        return;
    }
    SQL_RUN(store,
            "UPDATE wins SET returned_at = ? WHERE id = (SELECT win FROM open_wins WHERE win = ?)"
            " AND NOT shown AND redeemed_at ISNULL",
            SQL_INT(now->unix_seconds), SQL_INT(id));
    SQL_RUN(store, "DELETE FROM open_wins WHERE win = ?", SQL_INT(id));
}

bool store_note_win(Store *store, const WinNews *news, const Moment *now, GError **error)
{
    database_begin(store, TRANSACTION_WRITE);
    note(store, news, now);
    return database_end(store, error);
}

/* INT64_MAX if nobody can tell, as after a power cut on a Pi with no battery. */
static int64_t seconds_since(const Moment *then, const Moment *now)
{
    const int64_t by_clock = now->unix_seconds - then->unix_seconds;
    if (now->boot == then->boot)
        return now->uptime_seconds - then->uptime_seconds;
    if (then->trusted && now->trusted && by_clock >= -CLOCK_SLACK_SECONDS)
        return MAX(by_clock, 0);
    return INT64_MAX;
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

/* The last win, under the pool and the name that its prize has now. */
static OpenWin find_awaited(Store *store, const Show *show, const Moment *now)
{
    sqlite3_stmt *row = database_query(
        store,
        "SELECT code, entry.pool, entry.name, shown, scene, noted_at, noted_uptime, trusted,"
        " noted_boot FROM open_wins JOIN wins ON wins.id = win JOIN prizes AS old ON old.id = prize"
        " JOIN prizes AS entry ON entry.family = old.family AND entry.position NOTNULL"
        " WHERE win = (SELECT max(id) FROM wins)"
        " AND redeemed_at ISNULL ORDER BY entry.pool != old.pool, entry.position",
        NULL);
    OpenWin open = {0};
    if (!database_next(store, row) || !code_parse(database_text(row, 0), &open.win.code) ||
        !find_prize(show, database_text(row, 1), database_text(row, 2), &open.win))
        return (OpenWin){0};
    const Moment then = {.unix_seconds = sqlite3_column_int64(row, 5),
                         .uptime_seconds = sqlite3_column_int64(row, 6),
                         .trusted = sqlite3_column_int(row, 7),
                         .boot = (uint32_t)sqlite3_column_int64(row, 8)};
    open.shown = sqlite3_column_int(row, 3);
    open.scene = show_find_scene(show, database_text(row, 4));
    open.seconds_left =
        (open.shown ? SHOWN_WAIT_SECONDS : UNSHOWN_WAIT_SECONDS) - seconds_since(&then, now);
    return open.seconds_left > 0 ? open : (OpenWin){0};
}

bool store_reopen(Store *store, const Show *show, const Moment *now, OpenWin *open, GError **error)
{
    database_begin(store, TRANSACTION_WRITE);
    const OpenWin awaited = find_awaited(store, show, now);
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(WinNews));
    sqlite3_stmt *row =
        SQL_QUERY(store, "SELECT code FROM open_wins CROSS JOIN wins ON id = win WHERE code != ?",
                  SQL_TEXT(awaited.win.code.text));
    for (WinNews gone = {0}; database_next(store, row);) {
        if (code_parse(database_text(row, 0), &gone.code))
            g_array_append_val(others, gone);
    }
    for (unsigned i = 0; i < others->len; i++)
        note(store, &g_array_index(others, WinNews, i), now);
    if (!database_end(store, error))
        return false;
    *open = awaited;
    return true;
}
