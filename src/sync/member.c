#include "sync/member.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/log.h"
#include "store/database.h"
#include "sync/inbox.h"
#include "sync/outbox.h"

/* A connection that broke while idle, then a session that the server no longer knows, and so on. */
#define ATTEMPTS 4
#define CLOCK_SLACK_SECONDS 30

struct Member {
    char *name;
    Store *store;
    Server *server;
    int64_t session;  /* 0 until it has joined, and when it must join again */
    int64_t request;  /* the number of the last that was sent */
    int64_t answered; /* and of the last that was answered, which the store may lag behind */
    Standing standing;
};

Member *member_new(const char *name, Store *store, Server *server)
{
    Member *member = g_new(Member, 1);
    *member = (Member){g_strdup(name), store, .server = server};
    return member;
}

void member_free(Member *member)
{
    if (!member)
        return;
    g_free(member->standing.awaited);
    g_free(member->name);
    g_free(member);
}

const Standing *member_standing(const Member *member)
{
    return &member->standing;
}

/* Who is calling, as the store has it. Empty if the store has failed. */
static json_object *new_call(const Member *member)
{
    sqlite3_stmt *row = SQL_QUERY(
        member->store,
        "SELECT json_object('id', id, 'name', ?, 'session', session, 'epoch', epoch, 'cursor',"
        " cursor, 'answered', iif(session = ?, max(answered, ?), answered)) FROM kiosk",
        SQL_TEXT(member->name), SQL_INT(member->session), SQL_INT(member->answered));
    return database_next(member->store, row) ? json_tokener_parse(database_text(row, 0))
                                             : json_object_new_object();
}

/* The session rises before each attempt, so only a copy of this store can have used its number. */
static json_object *begin_joining(Member *member, bool as_new_kiosk, GError **error)
{
    Store *store = member->store;
    database_begin(store, TRANSACTION_WRITE);
    SQL_RUN(store, "UPDATE kiosk SET answered = max(answered, ?) WHERE session = ?",
            SQL_INT(member->answered), SQL_INT(member->session));
    SQL_RUN(store,
            "UPDATE kiosk SET (id, answered) = (" SQL_RANDOM_TOKEN ", 0)"
            " WHERE id ISNULL OR ?",
            SQL_INT(as_new_kiosk));
    database_run(store, "UPDATE kiosk SET session = session + 1");
    member->session = member->answered = 0;
    g_autoptr(json_object) call = new_call(member);
    sqlite3_stmt *row =
        database_query(store, "SELECT json_group_object(id, name) FROM group_kiosks", NULL);
    if (database_next(store, row))
        json_object_object_add(call, "roster", json_tokener_parse(database_text(row, 0)));
    return database_end(store, error) ? g_steal_pointer(&call) : NULL;
}

static bool finish_joining(Member *member, json_object *call, json_object *reply, GError **error)
{
    Store *store = member->store;
    const SqlValue epoch = SQL_TEXT(json_text_of(reply, "epoch"));
    const SqlValue slot = SQL_INT(json_integer_of(reply, "slot"));
    database_begin(store, TRANSACTION_WRITE);
    if (SQL_RUN(store, "SELECT 1 FROM kiosk WHERE (epoch, slot) IS NOT (?, ?)", epoch, slot)) {
        outbox_refill(store);
        database_run(store, "UPDATE kiosk SET cursor = 0");
    }
    /* Its offers go again, since the server drops those of a kiosk that it took for gone. */
    SQL_RUN(store,
            "UPDATE kiosk SET (name, epoch, slot, secret, answered, unsent_offers)"
            " = (?, ?, ?, ?, ?, unsent_offers + 1)",
            SQL_TEXT(member->name), epoch, slot, SQL_TEXT(json_text_of(reply, "secret")),
            SQL_INT(json_integer_of(reply, "request")));
    if (!database_end(store, error))
        return false;
    member->session = json_integer_of(call, "session");
    member->request = member->answered = json_integer_of(reply, "request");
    return true;
}

static bool join(Member *member, int64_t deadline_usec, GError **error)
{
    for (bool as_new_kiosk = false;; as_new_kiosk = true) {
        g_autoptr(json_object) call = begin_joining(member, as_new_kiosk, error);
        g_autoptr(json_object) reply =
            call ? server_exchange(member->server, call, deadline_usec, error) : NULL;
        if (!reply)
            return false;
        if (!json_flag_of(reply, "copy"))
            return finish_joining(member, call, reply, error);
        log_warning("this store is a copy of another's, or an old one: it joins as a new kiosk");
    }
}

static json_object *prepare_call(Member *member, GError **error)
{
    Store *store = member->store;
    database_begin(store, TRANSACTION_READ);
    if (outbox_has_orphans(store)) {
        database_end(store, NULL);
        database_begin(store, TRANSACTION_WRITE);
        outbox_take_back_orphans(store);
    }
    g_autoptr(json_object) call = new_call(member);
    bool complete;
    json_object *outbox = outbox_read(store, &complete);
    if (outbox)
        json_object_object_add(call, "outbox", outbox);
    json_add_flag(call, "complete", complete);
    g_autoptr(GDateTime) local = g_date_time_new_now_local();
    json_add_integer(call, "utc_offset", g_date_time_get_utc_offset(local) / USEC_PER_SEC);
    return database_end(store, error) ? g_steal_pointer(&call) : NULL;
}

/* To spare the card, this writes only if the reply changes something. */
static bool keep_reply(Member *member, json_object *call, json_object *reply, GError **error)
{
    Store *store = member->store;
    json_object *outbox = json_object_object_get(call, "outbox");
    json_object *news = json_object_object_get(reply, "news");
    if (!outbox && !news)
        return true;
    database_begin(store, TRANSACTION_WRITE);
    /* Unless another store has been put in its place meanwhile. */
    if (SQL_RUN(store, "SELECT 1 FROM kiosk WHERE id = ?", SQL_TEXT(json_text_of(call, "id")))) {
        const int64_t changes =
            database_number(store, database_query(store, "SELECT total_changes()", NULL));
        outbox_mark_sent(store, outbox);
        /* Figures that still lack some kiosks' wins would be worse than old ones. */
        if (member->standing.awaited && news)
            json_object_object_del(news, "prizes");
        inbox_keep(store, news);
        SQL_RUN(store, "UPDATE kiosk SET clock_offset = ?1 WHERE abs(clock_offset - ?1) > ?2",
                SQL_INT(json_integer_of(reply, "clock") - g_get_real_time() / USEC_PER_SEC),
                SQL_INT(CLOCK_SLACK_SECONDS));
        SQL_RUN(store, "UPDATE kiosk SET answered = ? WHERE total_changes() > ?",
                SQL_INT(member->answered), SQL_INT(changes));
    }
    return database_end(store, error);
}

static void note_standing(Member *member, json_object *call, json_object *reply)
{
    Standing *standing = &member->standing;
    json_object *news = json_object_object_get(reply, "news");
    standing->behind = !json_flag_of(call, "complete") || json_flag_of(news, "more");
    if (news)
        standing->has_namesake = json_flag_of(reply, "namesake");
    g_free(standing->awaited);
    standing->awaited = g_strdup(json_object_get_string(json_object_object_get(reply, "awaited")));
}

/* NULL with no error: it must join again. */
static json_object *attempt(Member *member, ExchangeKind kind, json_object *question,
                            int64_t deadline_usec, GError **error)
{
    g_autoptr(json_object) call = prepare_call(member, error);
    if (!call || !member->session || json_integer_of(call, "session") != member->session ||
        !*json_text_of(call, "id"))
        return NULL;
    if (kind == EXCHANGE_IF_NEEDED && !question && !json_object_object_get(call, "outbox"))
        return json_object_new_object();
    if (kind != EXCHANGE_WITH_NEWS)
        json_object_object_del(call, "cursor");
    if (question)
        json_object_object_add(call, "ask", json_object_get(question));
    json_add_integer(call, "request", ++member->request);
    g_autoptr(json_object) reply = server_exchange(member->server, call, deadline_usec, error);
    if (!json_object_object_get(reply, "slot"))
        return NULL;
    member->answered = member->request;
    note_standing(member, call, reply);
    if (!keep_reply(member, call, reply, error))
        return NULL;
    return json_object_get(json_object_object_get(reply, "answer")) ?: json_object_new_object();
}

json_object *member_exchange(Member *member, ExchangeKind kind, json_object *question,
                             int64_t deadline_usec, GError **error)
{
    g_autoptr(GError) failure = NULL;
    for (int i = 0; i < ATTEMPTS && g_get_monotonic_time() < deadline_usec; i++) {
        if (!server_connect(member->server, deadline_usec, error))
            return NULL;
        g_clear_error(&failure);
        json_object *answer = attempt(member, kind, question, deadline_usec, &failure);
        if (answer)
            return answer;
        if (!failure)
            join(member, deadline_usec, &failure);
        /* The store's, which asking again would not mend. */
        if (failure && server_is_connected(member->server))
            break;
    }
    error_set(error, "%s", failure ? failure->message : "the server does not answer");
    return NULL;
}
