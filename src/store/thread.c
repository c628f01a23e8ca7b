#include "store/thread.h"

#include "base/worker.h"
#include "store/draw.h"
#include "store/group.h"
#include "store/offers.h"

struct StoreThread {
    Store *store;
    bool rehearsal;
    Random seeded;
    Code last_code; /* of the last draw; empty if that stored nothing */
    Worker *worker;
    GQueue done;
};

void store_request_free(StoreRequest *request)
{
    g_clear_pointer(&request->show, show_unref);
    g_clear_pointer(&request->doubts, g_ptr_array_unref);
    g_clear_pointer(&request->table, g_hash_table_unref);
    json_object_put(request->group);
    g_free(request->once);
    g_free(request->failure);
    g_free(request);
}

static void make_draw(StoreThread *thread, StoreRequest *request, GDateTime *local, GError **error)
{
    /* A throw-away rehearsal gives the same result at any time of day. */
    const bool timeless = thread->rehearsal && !store_path(thread->store);
    Moment now = moment_now(local);
    now.trusted |= timeless;
    const DrawRequest draw = {
        .show = request->show,
        .pool = request->win.pool,
        .now = now,
        .day_progress = timeless ? 1 : hours_day_progress(&request->show->hours, local),
        .seeded = thread->rehearsal ? &thread->seeded : NULL,
        .scene = request->scene,
        .once = request->once,
        .began_usec = request->sent_usec,
    };
    store_draw(thread->store, &draw, &request->win, error);
    thread->last_code = request->win.code;
}

static void carry_out(void *data)
{
    StoreRequest *request = data;
    StoreThread *thread = request->thread;
    Store *store = thread->store;
    g_autoptr(GError) error = NULL;
    g_autoptr(GDateTime) local = g_date_time_new_now_local();
    const Moment now = moment_now(local);
    switch (request->kind) {
    case REQUEST_SET_POOLS:
        request->doubts = problems_new();
        store_set_pools(store, request->show, request->doubts, &error);
        request->group = error ? NULL : group_status(store, &error);
        break;
    case REQUEST_REOPEN:
        store_reopen(store, request->show, &now, &request->open, &error);
        break;
    case REQUEST_DRAW:
        make_draw(thread, request, local, &error);
        break;
    case REQUEST_UNDO_DRAW:
        request->news.code = thread->last_code;
        store_note_win(store, &request->news, &now, &error);
        break;
    case REQUEST_NOTE_WIN:
        store_note_win(store, &request->news, &now, &error);
        break;
    case REQUEST_LOAD_SCORES:
        request->table = store_scores(store, request->day, &error);
        break;
    case REQUEST_ADD_SCORE:
        store_add_score(store, request->day, request->counter, &request->score, &error);
        break;
    case REQUEST_ADD_ACTIVITY:
        store_add_activity(store, request->activity, &error);
        break;
    case REQUEST_LOAD_KEPT:
        request->table = store_kept(store, &error);
        break;
    case REQUEST_KEEP:
        store_keep(store, request->table, &error);
        break;
    case REQUEST_GROUP_STATUS:
        request->group = group_status(store, &error);
        break;
    }
    request->failure = error ? g_strdup(error->message) : NULL;
    request->volatile_file_system = store_volatile_file_system(store);
}

static void file_as_done(void *data)
{
    StoreRequest *request = data;
    g_queue_push_tail(&request->thread->done, request);
}

StoreThread *store_thread_new(const char *state_dir, bool rehearsal, uint64_t seed)
{
    StoreThread *thread = g_new0(StoreThread, 1);
    thread->store = store_new(state_dir, STORE_CREATE);
    thread->rehearsal = rehearsal;
    /* A stream apart from the world's, which starts from the same seed. */
    thread->seeded.state = random_next(&(Random){~seed});
    thread->worker = worker_new("store", rehearsal ? WORKER_INLINE : WORKER_PROMPT);
    return thread;
}

void store_thread_free(StoreThread *thread)
{
    worker_free(thread->worker);
    for (StoreRequest *request; (request = g_queue_pop_head(&thread->done));)
        store_request_free(request);
    store_free(thread->store);
    g_free(thread);
}

const char *store_thread_path(const StoreThread *thread)
{
    return store_path(thread->store);
}

const StoreRequest *store_thread_send(StoreThread *thread, StoreRequest request)
{
    StoreRequest *copy = g_memdup2(&request, sizeof request);
    if (copy->show)
        show_ref(copy->show);
    copy->thread = thread;
    copy->sent_usec = g_get_monotonic_time();
    worker_submit(thread->worker, carry_out, file_as_done, copy);
    return copy;
}

StoreRequest *store_thread_collect(StoreThread *thread)
{
    worker_collect(thread->worker);
    return g_queue_pop_head(&thread->done);
}

int store_thread_fd(const StoreThread *thread)
{
    return worker_fd(thread->worker);
}
