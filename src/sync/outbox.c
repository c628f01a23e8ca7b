#include "sync/outbox.h"

#include "store/database.h"
#include "store/group.h"

/* Other kiosks wait while the server takes a batch in. */
#define BATCH 200
#define IN_BATCH " LIMIT " G_STRINGIFY(BATCH)
#define FLAG(condition) "json(iif(" condition ", 'true', 'false'))"
#define ORPHANS                                                                                    \
    " WHERE NOT sent AND confirmed ISNULL AND abs(made_uptime - ?) > " G_STRINGIFY(                \
        GROUP_REQUEST_SECONDS)

/* clang-format off */
static const struct {
    const char *name;
    bool batched;
    const char *read;      /* a JSON object for each row */
    const char *mark_sent; /* given an array of those */
    const char *refill;
} parts[] = {
    {"offers", false,
     "SELECT json_object('changes', unsent_offers, 'pool', pool, 'key', key, 'name', prizes.name,"
     " 'label', label, 'stock', stock, 'per_day', per_day, 'was', was, 'shared', " FLAG("shared") ","
     " 'offered', " FLAG("position NOTNULL") ","
     " 'family', (SELECT min(key) FROM prizes AS kin WHERE family = prizes.family))"
     " FROM kiosk CROSS JOIN prizes WHERE unsent_offers",
     "UPDATE kiosk SET unsent_offers = 0 WHERE unsent_offers = ? ->> '$[0].changes'",
     "UPDATE kiosk SET unsent_offers = unsent_offers + 1"},
    {"wins", true,
     "SELECT json_object('changes', changes, 'id', win, 'code', code, 'won_at', won_at, 'key', key,"
     " 'pool', pool, 'name', name, 'label', wins.label, 'day', day, 'clock_day', clock_day,"
     " 'hour', iif(hour < 0, strftime('%H', won_at, 'unixepoch', 'localtime') + 0, hour),"
     " 'once', once, 'redeemed_at', redeemed_at, 'shown', " FLAG("shown") ","
     " 'limited', " FLAG("stock NOTNULL OR per_day NOTNULL") ","
     " 'returned', " FLAG("returned_at NOTNULL") ")"
     " FROM unsent_wins CROSS JOIN wins ON wins.id = win CROSS JOIN prizes ON prizes.id = prize"
     " ORDER BY win" IN_BATCH,
     "DELETE FROM unsent_wins"
     " WHERE (win, changes) IN (SELECT value ->> 'id', value ->> 'changes' FROM json_each(?))",
     "INSERT OR IGNORE INTO unsent_wins SELECT id, 1 FROM wins"},
    {"requests", true,
     "SELECT json_object('kind', kind, 'token', token, 'code', code, 'made_at', made_at,"
     " 'confirmed', " FLAG("confirmed") ")"
     " FROM group_requests WHERE NOT sent AND confirmed NOTNULL ORDER BY made_at" IN_BATCH,
     "UPDATE group_requests SET sent = 1 WHERE token IN (SELECT value ->> 'token' FROM json_each(?))",
     "UPDATE group_requests SET sent = 0"},
    {"restocks", true,
     "SELECT json_object('token', token, 'key', key, 'amount', amount)"
     " FROM restocks JOIN prizes ON id = prize WHERE NOT sent" IN_BATCH,
     "UPDATE restocks SET sent = 1 WHERE token IN (SELECT value ->> 'token' FROM json_each(?))",
     "UPDATE restocks SET sent = 0"},
    /* An hour keeps the id that it was first sent under, so a copied store does not double it. */
    {"plays", true,
     "SELECT json_object('day', day, 'hour', hour, 'rounds', rounds, 'taps', taps,"
     " 'kiosk_id', ifnull(kiosk_id, (SELECT id FROM kiosk)))"
     " FROM plays WHERE sent != rounds + taps" IN_BATCH,
     "UPDATE plays SET kiosk_id = value ->> 'kiosk_id', sent = (value ->> 'rounds') + (value ->> 'taps')"
     " FROM json_each(?) WHERE (day, hour) = (value ->> 'day', value ->> 'hour')",
     "UPDATE plays SET sent = 0"},
};
/* clang-format on */

json_object *outbox_read(Store *store, bool *complete)
{
    json_object *batch = NULL;
    *complete = true;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autoptr(json_object) rows = json_object_new_array();
        sqlite3_stmt *row = database_query(store, parts[i].read, NULL);
        while (database_next(store, row))
            json_object_array_add(rows, json_tokener_parse(database_text(row, 0)));
        if (!json_object_array_length(rows))
            continue;
        *complete &= !parts[i].batched || json_object_array_length(rows) < BATCH;
        batch = batch ?: json_object_new_object();
        json_object_object_add(batch, parts[i].name, g_steal_pointer(&rows));
    }
    return batch;
}

void outbox_mark_sent(Store *store, json_object *batch)
{
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (json_object_object_get(batch, parts[i].name))
            SQL_RUN(store, parts[i].mark_sent, SQL_TEXT(json_text_of(batch, parts[i].name)));
    }
}

void outbox_refill(Store *store)
{
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        database_run(store, parts[i].refill);
}

bool outbox_has_orphans(Store *store)
{
    return SQL_RUN(store, "SELECT 1 FROM group_requests" ORPHANS,
                   SQL_INT(g_get_monotonic_time() / USEC_PER_SEC));
}

void outbox_take_back_orphans(Store *store)
{
    SQL_RUN(store, "UPDATE group_requests SET confirmed = 0" ORPHANS,
            SQL_INT(g_get_monotonic_time() / USEC_PER_SEC));
}
