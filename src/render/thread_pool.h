/* Threads that sleep until they are called to help. Each starts when it is first needed. */
#pragma once

#define THREAD_POOL_MAX_THREADS 16

typedef struct ThreadPool ThreadPool;

/* `member` is 0 on the calling thread, and differs on each of the others. */
typedef void ThreadPoolTask(void *data, int member);

ThreadPool *thread_pool_new(void);
void thread_pool_free(ThreadPool *pool);

/*
 * Runs `task` on up to `threads` threads, this one included, and returns when all have left it. A
 * helper that wakes too late does not run it at all, so the task must take work until none is left.
 */
void thread_pool_run(ThreadPool *pool, int threads, ThreadPoolTask *task, void *data);
