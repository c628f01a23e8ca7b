#include "store/group.h"

#include "base/error.h"
#include "store/database.h"

#define STATUS_WAIT_USEC (200 * USEC_PER_MSEC)
#define REPORT_WAIT_USEC (10 * USEC_PER_SEC)
#define ALONE "this kiosk is in no group"

Membership group_membership(Store *store)
{
    sqlite3_stmt *row = database_query(
        store, "SELECT slot, secret, clock_offset FROM kiosk WHERE name NOTNULL", NULL);
    Membership membership = {.joined = database_next(store, row)};
    if (membership.joined) {
        membership.slot.number = sqlite3_column_int(row, 0);
        g_strlcpy(membership.slot.secret, database_text(row, 1), sizeof membership.slot.secret);
        membership.clock_offset_seconds = sqlite3_column_int64(row, 2);
    }
    return membership;
}

/* A store that cannot be read says so at its next use. */
static bool has_joined(Store *store)
{
    database_begin(store, TRANSACTION_READ);
    const bool joined = group_membership(store).joined;
    return database_end(store, NULL) && joined;
}

json_object *group_ask(Store *store, json_object *question, int64_t deadline_usec, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(store_path(store));
    return sync_socket_ask(folder, question, deadline_usec, error);
}

static json_object *ask_within(Store *store, json_object *question, int64_t usec, GError **error)
{
    return group_ask(store, question, g_get_monotonic_time() + usec, error);
}

static void add_unless_empty(json_object *object, const char *key, const char *text)
{
    if (*text)
        json_add_text(object, key, text);
}

/* NULL unless this show gives from a stock of its own what other kiosks share. */
static char *warn_of_own_stock(Store *store)
{
    sqlite3_stmt *row =
        database_query(store,
                       "SELECT own.name FROM prizes AS own JOIN group_prizes USING (key)"
                       " WHERE group_prizes.shared AND NOT own.shared AND position NOTNULL",
                       NULL);
    if (!database_next(store, row))
        return NULL;
    return g_strdup_printf("other kiosks share \"%s\", but this one gives it from a stock of its "
                           "own; add shared = true; to it",
                           database_text(row, 0));
}

json_object *group_status(Store *store, GError **error)
{
    if (!store_path(store))
        return NULL;
    database_begin(store, TRANSACTION_READ);
    sqlite3_stmt *row = database_query(
        store,
        "SELECT name, (SELECT count(*) FROM unsent_wins) FROM kiosk WHERE name NOTNULL"
        " OR EXISTS (SELECT 1 FROM prizes WHERE shared AND position NOTNULL)",
        NULL);
    g_autofree char *name = database_next(store, row) ? g_strdup(database_text(row, 0)) : NULL;
    const int64_t unsent = name ? sqlite3_column_int64(row, 1) : 0;
    g_autofree char *warning = warn_of_own_stock(store);
    if (!database_end(store, error) || !name)
        return NULL;

    g_autoptr(GError) silence = NULL;
    g_autoptr(json_object) link =
        ask_within(store, sync_question("status"), STATUS_WAIT_USEC, &silence);
    const bool stopped = g_error_matches(silence, SYNC_NOT_RUNNING, 0);
    json_object *status = json_object_new_object();
    json_add_text(status, "state",
                  link       ? json_text_of(link, "state")
                  : !stopped ? "offline"
                  : *name    ? "stopped"
                             : "none");
    add_unless_empty(status, "name", name);
    json_add_integer(status, "unsent", unsent);
    add_unless_empty(status, "error", silence ? silence->message : json_text_of(link, "trouble"));
    add_unless_empty(status, "warning", warning ?: json_text_of(link, "warning"));
    return status;
}

static char *caveat_of(json_object *answer, const GError *error, const char *consequence)
{
    if (error)
        return g_strdup_printf("the group's server is out of reach, so %s\n%s", consequence,
                               error->message);
    return *json_text_of(answer, "trouble") ? g_strdup(json_text_of(answer, "trouble")) : NULL;
}

char *group_refresh(Store *store)
{
    if (!has_joined(store))
        return NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_object) answer =
        ask_within(store, sync_question("refresh"), GROUP_WAIT_USEC, &error);
    return caveat_of(answer, error, "its figures are as last heard");
}

json_object *group_report(Store *store, json_object *question, char **caveat)
{
    if (!has_joined(store)) {
        json_object_put(question);
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    json_object *answer = ask_within(store, question, REPORT_WAIT_USEC, &error);
    g_free(*caveat);
    *caveat = caveat_of(answer, error, "this covers only this kiosk");
    return answer;
}

bool group_forget(Store *store, const char *name, GError **error)
{
    database_begin(store, TRANSACTION_READ);
    if (!group_membership(store).joined)
        database_refuse(store, ALONE);
    if (!database_end(store, error))
        return false;
    json_object *question = sync_question("forget");
    json_add_text(question, "name", name);
    g_autoptr(json_object) answer = ask_within(store, question, REPORT_WAIT_USEC, error);
    if (!answer || json_flag_of(answer, "forgotten"))
        return answer != NULL;
    const char *others = json_text_of(answer, "kiosks");
    return error_set(error, "the group has no other kiosk \"%s\"; it has %s", name,
                     *others ? others : "only this one");
}

bool group_leave(Store *store, GError **error)
{
    g_autoptr(json_object) link = ask_within(store, sync_question("status"), GROUP_WAIT_USEC, NULL);
    if (link)
        return error_set(error, "diorama-sync would join the group again; stop it first, with "
                                "\"sudo systemctl disable --now diorama-sync\"");
    static const char *const steps[] = {
        "UPDATE kiosk SET (name, epoch, answered, cursor) = (NULL, NULL, 0, 0)",
        "DELETE FROM unsent_wins",
        "DELETE FROM group_kiosks",
        "DELETE FROM group_prizes",
        "DELETE FROM group_wins",
    };
    database_begin(store, TRANSACTION_WRITE);
    if (!group_membership(store).joined)
        database_refuse(store, ALONE);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        database_run(store, steps[i]);
    return database_end(store, error);
}

void group_open_request(Store *store, const GroupRequest *request)
{
    SQL_RUN(store,
            "INSERT INTO group_requests (kind, token, code, made_at, made_uptime)"
            " VALUES (?, ?, ?, ?, ?)",
            SQL_TEXT(request->kind), SQL_TEXT(request->token), SQL_TEXT(request->code.text),
            SQL_INT(request->made_at), SQL_INT(g_get_monotonic_time() / USEC_PER_SEC));
}

bool group_close_request(Store *store, const GroupRequest *request, RequestEnd end)
{
    const bool was_open = SQL_RUN(
        store, "DELETE FROM group_requests WHERE token = ? AND confirmed ISNULL RETURNING 1",
        SQL_TEXT(request->token));
    if (!was_open || end != REQUEST_OVER)
        SQL_RUN(store, "REPLACE INTO group_requests VALUES (?, ?, ?, ?, ?, 0, NULL)",
                SQL_TEXT(request->token), SQL_TEXT(request->kind), SQL_TEXT(request->code.text),
                SQL_INT(request->made_at), SQL_INT(was_open && end == REQUEST_CONFIRMED));
    return was_open;
}
