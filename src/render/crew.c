#include "render/crew.h"

#include <glib.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A helper's last piece of work usually ends sooner than a sleeping thread could be woken. */
#define SPIN_USEC 100

struct Crew {
    pthread_mutex_t lock;
    pthread_cond_t called, finished;
    pthread_t helpers[CREW_MAX_THREADS - 1];
    int helper_count;
    bool disbanded;

    CrewTask *task;
    void *data;
    int vacancies;
    atomic_int working;
};

static void *help(void *data)
{
    Crew *crew = data;
    pthread_mutex_lock(&crew->lock);
    while (!crew->disbanded) {
        if (!crew->vacancies) {
            pthread_cond_wait(&crew->called, &crew->lock);
            continue;
        }
        const int member = crew->vacancies--;
        crew->working++;
        pthread_mutex_unlock(&crew->lock);
        crew->task(crew->data, member);
        pthread_mutex_lock(&crew->lock);
        if (--crew->working == 0)
            pthread_cond_signal(&crew->finished);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

Crew *crew_new(void)
{
    Crew *crew = g_new0(Crew, 1);
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->called, NULL);
    pthread_cond_init(&crew->finished, NULL);
    return crew;
}

void crew_free(Crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->disbanded = true;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->called);
    for (int i = 0; i < crew->helper_count; i++)
        pthread_join(crew->helpers[i], NULL);
    pthread_cond_destroy(&crew->finished);
    pthread_cond_destroy(&crew->called);
    pthread_mutex_destroy(&crew->lock);
    g_free(crew);
}

/* Helpers inherit a full signal mask. If one cannot be started, the others do its share. */
static void hire(Crew *crew, int count)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (crew->helper_count < count &&
           pthread_create(&crew->helpers[crew->helper_count], NULL, help, crew) == 0)
        pthread_setname_np(crew->helpers[crew->helper_count++], "render");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void wait_for_helpers(Crew *crew)
{
    const int64_t deadline_usec = g_get_monotonic_time() + SPIN_USEC;
    while (crew->working && g_get_monotonic_time() < deadline_usec)
        continue;
    pthread_mutex_lock(&crew->lock);
    crew->vacancies = 0;
    while (crew->working)
        pthread_cond_wait(&crew->finished, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}

void crew_run(Crew *crew, int threads, CrewTask *task, void *data)
{
    const int helpers = threads - 1;
    if (!helpers) {
        task(data, 0);
        return;
    }
    if (crew->helper_count < helpers)
        hire(crew, helpers);
    pthread_mutex_lock(&crew->lock);
    crew->task = task;
    crew->data = data;
    crew->vacancies = helpers;
    pthread_mutex_unlock(&crew->lock);
    for (int i = 0; i < helpers; i++)
        pthread_cond_signal(&crew->called);
    task(data, 0);
    wait_for_helpers(crew);
}
