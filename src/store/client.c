/* The client's life, the order of its work, and the store's health. */
#include <poll.h>

#include "base/json_text.h"
#include "base/log.h"
#include "store/client_internal.h"
#include "store/offers.h"

/* The one wait: a show's first actions may read its kept counters. */
#define KEPT_WAIT_MSEC 3000
#define GROUP_CHECK_USEC USEC_PER_SEC

StoreClient *store_client_new(const StoreClientOptions *options)
{
    StoreClient *client = g_new0(StoreClient, 1);
    client->thread = store_thread_new(options->state_dir, options->rehearsal, options->seed);
    client->state_dir = g_strdup(options->state_dir);
    client->rehearsal = options->rehearsal;
    client->doubts = problems_new();
    client->group_check_usec = USEC_NEVER;
    client_wins_init(&client->wins);
    client_records_init(&client->records);
    return client;
}

void store_client_free(StoreClient *client)
{
    if (!client)
        return;
    client_wins_finish(client);
    client_records_finish(client);
    for (StoreRequest *request; (request = g_queue_pop_head(&client->early));)
        store_request_free(request);
    store_thread_free(client->thread);
    g_clear_pointer(&client->show, show_unref);
    g_ptr_array_unref(client->doubts);
    json_object_put(client->group);
    g_free(client->failure);
    g_free(client->state_dir);
    g_free(client);
}

bool store_client_vet(const StoreClient *client, const Show *show, Problems *problems)
{
    const unsigned known = problems->len;
    if (client->state_dir && show->pool_count > 0) {
        g_autoptr(Store) store = store_new(client->state_dir, STORE_READ);
        store_vet_pools(store, show, problems);
    }
    return problems->len == known;
}

static bool needs_store(const StoreClient *client)
{
    return client->records.scores_wanted || client->records.kept_wanted ||
           (client->show && client->show->pool_count > 0);
}

/* Logs only a change. */
void client_set_failure(StoreClient *client, const char *failure)
{
    if (g_strcmp0(failure, client->failure) == 0)
        return;
    if (failure)
        log_error("no prizes are given, and no scores or counters kept: %s", failure);
    else
        log_info("the store works again");
    g_free(client->failure);
    client->failure = g_strdup(failure);
}

static void note_doubts(StoreClient *client, Problems *doubts)
{
    for (unsigned i = 0; i < doubts->len; i++)
        log_warning("a prize is held back: %s", (const char *)doubts->pdata[i]);
    g_ptr_array_unref(client->doubts);
    client->doubts = g_ptr_array_ref(doubts);
}

static void note_health(StoreClient *client, const StoreRequest *request)
{
    if (!needs_store(client) || request->kind == REQUEST_GROUP_STATUS)
        return;
    /* The others may have had nothing to write, which works on a full disk too. */
    const bool wrote = *request->win.code.text || *request->news.code.text ||
                       request->kind == REQUEST_ADD_SCORE || request->kind == REQUEST_KEEP ||
                       request->kind == REQUEST_ADD_ACTIVITY;
    if (request->failure || wrote)
        client_set_failure(client, request->failure);
    if (request->doubts && request->show == client->show)
        note_doubts(client, request->doubts);

    if (request->volatile_file_system && !client->volatile_file_system)
        log_warning("%s is on a temporary file system (%s): a reboot that wipes it loses every "
                    "code and refills the stock",
                    store_thread_path(client->thread), request->volatile_file_system);
    client->volatile_file_system = request->volatile_file_system;

    if (request->kind != REQUEST_DRAW || request->failure)
        return;
    if (request->win.clock_doubted && !client->clock_doubted)
        log_warning("the clock has jumped or is behind the last win: daily prize limits go on "
                    "from the day of that win");
    client->clock_doubted = request->win.clock_doubted;
}

static void take_group_status(StoreClient *client, json_object *status)
{
    const char *state = json_text_of(status, "state");
    if (status && !g_str_equal(state, json_text_of(client->group, "state"))) {
        if (g_str_equal(state, "online"))
            log_info("the group's server is in reach");
        else
            log_warning("shared prizes are left out: %s", json_text_of(status, "error"));
    }
    json_object_put(client->group);
    client->group = status;
}

/* A kiosk with no group asks only after a draw, whether it has joined one, so that it can sleep. */
static void note_group(StoreClient *client, StoreRequest *request)
{
    const bool is_answer =
        request->kind == REQUEST_GROUP_STATUS || request->kind == REQUEST_SET_POOLS;
    if (is_answer && !request->failure)
        take_group_status(client, g_steal_pointer(&request->group));
    if (!client->rehearsal && (client->group ? is_answer : request->kind == REQUEST_DRAW))
        client->group_check_usec =
            MIN(client->group_check_usec, client->now_usec + GROUP_CHECK_USEC);
}

static void wait_for_kept(StoreClient *client)
{
    struct pollfd done = {store_thread_fd(client->thread), POLLIN, 0};
    while (client->records.kept_asked) {
        StoreRequest *request = store_thread_collect(client->thread);
        if (!request && poll(&done, 1, KEPT_WAIT_MSEC) != 1)
            return;
        if (request && request->kind == REQUEST_LOAD_KEPT) {
            note_health(client, request);
            client_records_take(client, request);
            client->records.kept_unpublished = false;
            store_request_free(request);
        } else if (request) {
            g_queue_push_tail(&client->early, request);
        }
    }
}

GHashTable *store_client_set_show(StoreClient *client, Show *show, int64_t now_usec)
{
    const bool has_waited = client->records.kept_wanted;
    show_ref(show);
    g_clear_pointer(&client->show, show_unref);
    client->show = show;
    client->scene = &show->scenes[show->start];
    client->now_usec = now_usec;
    g_ptr_array_set_size(client->doubts, 0);
    client_records_set_show(client);
    if (!has_waited)
        wait_for_kept(client);
    client_wins_set_show(client);
    return client->records.kept;
}

void store_client_handle(StoreClient *client, const Event *event, int64_t now_usec)
{
    client->now_usec = now_usec;
    if (event->kind == EVENT_SCENE)
        client->scene = &client->show->scenes[event->index];
    client_wins_handle(client, event);
    client_records_handle(client, event);
}

void store_client_set_lit(StoreClient *client, bool lit)
{
    client->wins.lit = lit;
}

void store_client_end_visit(StoreClient *client)
{
    client_wins_abandon_draw(client);
    client_records_flush(client);
}

static StoreRequest *next_done(StoreClient *client)
{
    return g_queue_pop_head(&client->early) ?: store_thread_collect(client->thread);
}

void store_client_poll(StoreClient *client, World *world, int64_t now_usec)
{
    client->now_usec = now_usec;
    for (StoreRequest *request; (request = next_done(client)); store_request_free(request)) {
        note_health(client, request);
        note_group(client, request);
        client_records_take(client, request);
        client_wins_take(client, world, request);
    }
    if (now_usec >= client->group_check_usec) {
        client->group_check_usec = USEC_NEVER;
        store_thread_send(client->thread, (StoreRequest){.kind = REQUEST_GROUP_STATUS});
    }
    client_records_poll(client, world);
    client_wins_poll(client, world);
}

int store_client_fd(const StoreClient *client)
{
    return store_thread_fd(client->thread);
}

int64_t store_client_deadline_usec(const StoreClient *client)
{
    return MIN(MIN(client_wins_deadline_usec(&client->wins), client->group_check_usec),
               client_records_deadline_usec(&client->records));
}

static void add_text(json_object *object, const char *key, const char *text)
{
    if (text)
        json_object_object_add(object, key, json_object_new_string(text));
}

json_object *store_client_describe(const StoreClient *client)
{
    json_object *status = json_object_new_object();
    if (!needs_store(client)) {
        add_text(status, "state", "unused");
        return status;
    }
    add_text(status, "state", client->failure ? "failing" : "ok");
    add_text(status, "path", store_thread_path(client->thread));
    add_text(status, "error", client->failure);
    add_text(status, "temporary_file_system", client->volatile_file_system);
    add_text(status, "clock", client->clock_doubted ? "doubted" : NULL);
    if (client->group)
        json_object_object_add(status, "group", json_object_get(client->group));
    if (client->doubts->len) {
        json_object *held_back = json_object_new_array();
        for (unsigned i = 0; i < client->doubts->len; i++)
            json_object_array_add(held_back, json_object_new_string(client->doubts->pdata[i]));
        json_object_object_add(status, "held_back", held_back);
    }
    return status;
}
