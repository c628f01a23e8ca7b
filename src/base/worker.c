#include "base/worker.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"

/* It gives way to the threads that draw, yet is not starved by them. */
#define BACKGROUND_NICENESS 5

typedef struct {
    WorkerStep *work, *done;
    void *job;
} Task;

struct Worker {
    const char *name;
    WorkerKind kind;
    bool started;
    pthread_t thread;
    int finished_fd;
    sd_event_source *source;
    atomic_bool any_finished;

    pthread_mutex_t mutex;
    pthread_cond_t changed;
    /* Under the mutex. */
    GQueue waiting, finished;
    bool stopping;
};

/* NULL when it is time to stop. */
static Task *wait_for_task(Worker *worker)
{
    pthread_mutex_lock(&worker->mutex);
    while (!worker->waiting.length && !worker->stopping)
        pthread_cond_wait(&worker->changed, &worker->mutex);
    Task *task = g_queue_pop_head(&worker->waiting);
    pthread_mutex_unlock(&worker->mutex);
    return task;
}

static void run_task(Worker *worker, Task *task)
{
    task->work(task->job);
    /* Loading and freeing shows leave megabytes of holes, which glibc would keep. */
    if (worker->kind == WORKER_BACKGROUND)
        malloc_trim(0);
    pthread_mutex_lock(&worker->mutex);
    g_queue_push_tail(&worker->finished, task);
    worker->any_finished = true;
    eventfd_write(worker->finished_fd, 1);
    pthread_mutex_unlock(&worker->mutex);
}

static void *run_tasks(void *data)
{
    Worker *worker = data;
    pthread_setname_np(pthread_self(), worker->name);
    if (worker->kind == WORKER_BACKGROUND)
        setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, 0) + BACKGROUND_NICENESS);
    for (Task *task; (task = wait_for_task(worker));)
        run_task(worker, task);
    return NULL;
}

Worker *worker_new(const char *name, WorkerKind kind)
{
    Worker *worker = g_new(Worker, 1);
    *worker = (Worker){.name = name,
                       .kind = kind,
                       .finished_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                       .mutex = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER};
    if (worker->finished_fd < 0)
        g_error("cannot make an eventfd: %s", g_strerror(errno));
    return worker;
}

void worker_free(Worker *worker)
{
    if (!worker)
        return;
    pthread_mutex_lock(&worker->mutex);
    worker->stopping = true;
    pthread_cond_signal(&worker->changed);
    pthread_mutex_unlock(&worker->mutex);
    if (worker->started)
        pthread_join(worker->thread, NULL);
    worker_collect(worker);
    sd_event_source_disable_unref(worker->source);
    close(worker->finished_fd);
    g_free(worker);
}

void worker_submit(Worker *worker, WorkerStep *work, WorkerStep *done, void *job)
{
    Task *task = g_new(Task, 1);
    *task = (Task){work, done, job};
    if (worker->kind == WORKER_INLINE) {
        run_task(worker, task);
        return;
    }
    if (!worker->started && pthread_create(&worker->thread, NULL, run_tasks, worker) != 0)
        g_error("cannot start the %s thread", worker->name);
    worker->started = true;
    pthread_mutex_lock(&worker->mutex);
    g_queue_push_tail(&worker->waiting, task);
    pthread_cond_signal(&worker->changed);
    pthread_mutex_unlock(&worker->mutex);
}

static Task *take_finished(Worker *worker)
{
    pthread_mutex_lock(&worker->mutex);
    Task *task = g_queue_pop_head(&worker->finished);
    if (!worker->finished.length) {
        eventfd_t count;
        eventfd_read(worker->finished_fd, &count);
        worker->any_finished = false;
    }
    pthread_mutex_unlock(&worker->mutex);
    return task;
}

void worker_collect(Worker *worker)
{
    while (worker->any_finished) {
        g_autofree Task *task = take_finished(worker);
        if (task->done)
            task->done(task->job);
    }
}

int worker_fd(const Worker *worker)
{
    return worker->finished_fd;
}

static int on_finished(sd_event_source *source G_GNUC_UNUSED, int fd G_GNUC_UNUSED,
                       uint32_t events G_GNUC_UNUSED, void *worker)
{
    worker_collect(worker);
    return 0;
}

bool worker_attach(Worker *worker, sd_event *loop, GError **error)
{
    const int result =
        sd_event_add_io(loop, &worker->source, worker->finished_fd, EPOLLIN, on_finished, worker);
    return result >= 0 ||
           error_set(error, "cannot watch the %s thread: %s", worker->name, g_strerror(-result));
}
