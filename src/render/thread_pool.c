#include "render/thread_pool.h"
#include "base/thread.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A helper's last piece of work usually ends sooner than a sleeping thread could be woken. */
#define SPIN_USEC 100

struct ThreadPool {
    pthread_mutex_t lock;
    pthread_cond_t called, finished;
    pthread_t helpers[THREAD_POOL_MAX_THREADS - 1];
    int helper_count;
    bool stopping;

    ThreadPoolTask *task;
    void *data;
    int helpers_wanted;
    atomic_int working;
};

static void *help(void *data)
{
    ThreadPool *pool = data;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (!pool->helpers_wanted) {
            pthread_cond_wait(&pool->called, &pool->lock);
            continue;
        }
        const int member = pool->helpers_wanted--;
        pool->working++;
        pthread_mutex_unlock(&pool->lock);
        pool->task(pool->data, member);
        pthread_mutex_lock(&pool->lock);
        if (--pool->working == 0)
            pthread_cond_signal(&pool->finished);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

ThreadPool *thread_pool_new(void)
{
    ThreadPool *pool = g_new0(ThreadPool, 1);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->called, NULL);
    pthread_cond_init(&pool->finished, NULL);
    return pool;
}

void thread_pool_free(ThreadPool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->called);
    for (int i = 0; i < pool->helper_count; i++)
        pthread_join(pool->helpers[i], NULL);
    pthread_cond_destroy(&pool->finished);
    pthread_cond_destroy(&pool->called);
    pthread_mutex_destroy(&pool->lock);
    g_free(pool);
}

/* If a helper cannot be started, the others do its share. */
static void start_helpers(ThreadPool *pool, int count)
{
    while (pool->helper_count < count &&
           thread_start(&pool->helpers[pool->helper_count], help, pool))
        pthread_setname_np(pool->helpers[pool->helper_count++], "render");
}

static void wait_for_helpers(ThreadPool *pool)
{
    const int64_t deadline_usec = g_get_monotonic_time() + SPIN_USEC;
    while (pool->working && g_get_monotonic_time() < deadline_usec)
        continue;
    pthread_mutex_lock(&pool->lock);
    pool->helpers_wanted = 0;
    while (pool->working)
        pthread_cond_wait(&pool->finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void thread_pool_run(ThreadPool *pool, int threads, ThreadPoolTask *task, void *data)
{
    const int helpers = threads - 1;
    if (!helpers) {
        task(data, 0);
        return;
    }
    if (pool->helper_count < helpers)
        start_helpers(pool, helpers);
    pthread_mutex_lock(&pool->lock);
    pool->task = task;
    pool->data = data;
    pool->helpers_wanted = helpers;
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < helpers; i++)
        pthread_cond_signal(&pool->called);
    task(data, 0);
    wait_for_helpers(pool);
}
