#include "daemon/prize_desk.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "base/json_text.h"
#include "base/worker.h"
#include "daemon/prize_requests.h"

#define MAX_WAITING 128

/* A till never waits behind a report. */
typedef struct {
    Worker *worker;
    Store *store;
    int waiting;
} Queue;

struct PrizeDesk {
    const char *state_dir;
    Queue quick, slow;
};

typedef struct {
    PrizeRequest request;
    const PrizeRequestKind *kind;
    Queue *queue;
    Client *client;
} Job;

static void carry_out(void *data)
{
    Job *job = data;
    /* SQLite's local times would otherwise stay in the zone that the daemon started in. */
    tzset();
    g_autoptr(GDateTime) local = g_date_time_new_now_local();
    job->request.now = moment_now(local);
    g_autoptr(GError) error = NULL;
    if (!job->kind->answer(&job->request, &error))
        json_add_text(job->request.answer, "error", error->message);
    /* Here, as closing a large file can take a while. */
    if (job->request.file_fd >= 0)
        close(job->request.file_fd);
}

static void send_answer(void *data)
{
    g_autofree Job *job = data;
    job->queue->waiting--;
    client_answer(job->client, job->request.answer, NULL);
    client_unref(job->client);
    json_object_put(job->request.arguments);
    g_clear_pointer(&job->request.show, show_unref);
}

void prize_desk_handle(PrizeDesk *desk, Client *client, const Request *request, Show *show)
{
    g_autoptr(json_object) arguments = json_tokener_parse(request->text);
    const PrizeRequestKind *kind = prize_request_kind(json_text_of(arguments, "do"));
    if (!kind || kind->takes_file != (request->file_fd >= 0)) {
        client_fail(client, "that verb is the console's; use \"diorama prizes\"");
        return;
    }
    Queue *queue = kind->is_slow ? &desk->slow : &desk->quick;
    if (queue->waiting == MAX_WAITING) {
        client_fail(client, "too many requests are waiting for the store");
        return;
    }
    Job *job = g_new(Job, 1);
    *job = (Job){{.store = queue->store,
                  .state_dir = desk->state_dir,
                  .show = show && kind->reads_show ? show_ref(show) : NULL,
                  .arguments = g_steal_pointer(&arguments),
                  .file_fd = kind->takes_file ? fcntl(request->file_fd, F_DUPFD_CLOEXEC, 0) : -1,
                  .answer = json_object_new_object()},
                 kind,
                 queue,
                 client_ref(client)};
    queue->waiting++;
    worker_submit(queue->worker, carry_out, send_answer, job);
}

PrizeDesk *prize_desk_new(sd_event *loop, const char *state_dir, GError **error)
{
    PrizeDesk *desk = g_new(PrizeDesk, 1);
    *desk = (PrizeDesk){
        state_dir,
        .quick = {.worker = worker_new("till", WORKER_PROMPT), store_new(state_dir, STORE_WRITE)},
        .slow = {.worker = worker_new("reports", WORKER_BACKGROUND),
                 store_new(state_dir, STORE_WRITE)},
    };
    if (!worker_attach(desk->quick.worker, loop, error) ||
        !worker_attach(desk->slow.worker, loop, error))
        g_clear_pointer(&desk, prize_desk_free);
    return desk;
}

void prize_desk_free(PrizeDesk *desk)
{
    if (!desk)
        return;
    worker_free(desk->quick.worker);
    worker_free(desk->slow.worker);
    store_free(desk->quick.store);
    store_free(desk->slow.store);
    g_free(desk);
}
