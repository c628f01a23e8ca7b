#include "store/thread.h"

#include "base/worker.h"
#include "store/stock.h"

struct StoreThread {
    Store *store;
    bool rehearsal;
    Random seeded;
    Worker *worker;
    GQueue done;
};

void store_request_free(StoreRequest *request)
{
    g_clear_pointer(&request->show, show_unref);
    g_clear_pointer(&request->scores, g_array_unref);
    g_free(request->failure);
    g_free(request);
}

static void make_draw(StoreThread *thread, StoreRequest *request, GDateTime *local, GError **error)
{
    /* A throw-away rehearsal gives the same result at any time of day. */
    const bool timeless = thread->rehearsal && !store_path(thread->store);
    const DrawRequest draw = {
        .show = request->show,
        .pool = request->win.pool,
        .now = moment_now(local),
        .day_progress = timeless ? 1 : hours_day_progress(&request->show->hours, local),
        .seeded = thread->rehearsal ? &thread->seeded : NULL,
    };
    store_draw(thread->store, &draw, &request->win, error);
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
        store_set_pools(store, request->show, &error);
        break;
    case REQUEST_FIND_UNSHOWN:
        store_find_unshown(store, request->show, &now, &request->win, &error);
        break;
    case REQUEST_DRAW:
        make_draw(thread, request, local, &error);
        break;
    case REQUEST_MARK_SHOWN:
        store_mark_shown(store, request->win.id, &error);
        break;
    case REQUEST_LOAD_SCORES:
        request->scores = store_scores(store, request->day, &error);
        break;
    case REQUEST_ADD_SCORE:
        store_add_score(store, request->day, request->score, &error);
        break;
    case REQUEST_ADD_ACTIVITY:
        store_add_activity(store, request->day, request->activity, &error);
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
