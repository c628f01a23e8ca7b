#include "base/thread.h"

#include <glib.h>
#include <signal.h>

#include "base/clock.h"

bool thread_start(pthread_t *thread, void *(*run)(void *data), void *data)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = pthread_create(thread, NULL, run, data) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void thread_start_detached(void *(*run)(void *data), void *data)
{
    pthread_t thread;
    if (!thread_start(&thread, run, data))
        g_error("cannot start a thread");
    pthread_detach(thread);
}

bool thread_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline_usec)
{
    if (deadline_usec == USEC_NEVER)
        return pthread_cond_wait(condition, lock) == 0;
    const struct timespec deadline = {deadline_usec / USEC_PER_SEC,
                                      deadline_usec % USEC_PER_SEC * 1000};
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &deadline) == 0;
}
