#include "daemon/worker.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"

/* It gives way to the threads that draw, yet is not starved by them. */
#define NICENESS 5

typedef struct {
    WorkerStep *work, *done;
    void *job;
} Task;

struct Worker {
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    GQueue waiting, finished;
    bool stopping;
    int finished_fd;
    sd_event_source *source;
};

static void *run_tasks(void *data)
{
    Worker *worker = data;
    pthread_setname_np(pthread_self(), "loader");
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, 0) + NICENESS);
    pthread_mutex_lock(&worker->mutex);
    while (worker->waiting.length || !worker->stopping) {
        Task *task = g_queue_pop_head(&worker->waiting);
        if (!task) {
            pthread_cond_wait(&worker->changed, &worker->mutex);
            continue;
        }
        pthread_mutex_unlock(&worker->mutex);
        task->work(task->job);
        /* Loading and freeing shows leave megabytes of holes, which glibc would keep. */
        malloc_trim(0);
        pthread_mutex_lock(&worker->mutex);
        g_queue_push_tail(&worker->finished, task);
        eventfd_write(worker->finished_fd, 1);
    }
    pthread_mutex_unlock(&worker->mutex);
    return NULL;
}

static Task *take_finished(Worker *worker)
{
    pthread_mutex_lock(&worker->mutex);
    Task *task = g_queue_pop_head(&worker->finished);
    pthread_mutex_unlock(&worker->mutex);
    return task;
}

static void conclude_tasks(Worker *worker)
{
    for (Task *task; (task = take_finished(worker)); g_free(task))
        if (task->done)
            task->done(task->job);
}

static int on_finished(sd_event_source *source G_GNUC_UNUSED, int fd, uint32_t events G_GNUC_UNUSED,
                       void *worker)
{
    eventfd_t count;
    eventfd_read(fd, &count);
    conclude_tasks(worker);
    return 0;
}

static void release(Worker *worker)
{
    sd_event_source_disable_unref(worker->source);
    if (worker->finished_fd >= 0)
        close(worker->finished_fd);
    g_free(worker);
}

Worker *worker_new(sd_event *loop, GError **error)
{
    Worker *worker = g_new(Worker, 1);
    *worker = (Worker){.mutex = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER,
                       .finished_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    int result = worker->finished_fd < 0
                     ? -errno
                     : sd_event_add_io(loop, &worker->source, worker->finished_fd, EPOLLIN,
                                       on_finished, worker);
    if (result >= 0)
        result = -pthread_create(&worker->thread, NULL, run_tasks, worker);
    if (result >= 0)
        return worker;
    release(worker);
    error_set(error, "cannot start a thread: %s", g_strerror(-result));
    return NULL;
}

void worker_free(Worker *worker)
{
    if (!worker)
        return;
    pthread_mutex_lock(&worker->mutex);
    worker->stopping = true;
    pthread_cond_signal(&worker->changed);
    pthread_mutex_unlock(&worker->mutex);
    pthread_join(worker->thread, NULL);
    conclude_tasks(worker);
    release(worker);
}

void worker_submit(Worker *worker, WorkerStep *work, WorkerStep *done, void *job)
{
    Task *task = g_new(Task, 1);
    *task = (Task){work, done, job};
    pthread_mutex_lock(&worker->mutex);
    g_queue_push_tail(&worker->waiting, task);
    pthread_cond_signal(&worker->changed);
    pthread_mutex_unlock(&worker->mutex);
}
