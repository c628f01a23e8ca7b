#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* It blocks every signal, which are the event loop's to take. Returns whether it started. */
bool thread_start(pthread_t *thread, void *(*run)(void *data), void *data);
/* The same, for one that nobody joins and that the program cannot do without. */
void thread_start_detached(void *(*run)(void *data), void *data);

/* The deadline is on the monotonic clock, or USEC_NEVER. Returns false once it has passed. */
bool thread_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline_usec);
