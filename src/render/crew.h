/* Threads that sleep until they are called to help. Each starts when it is first needed. */
#pragma once

#define CREW_MAX_THREADS 16

typedef struct Crew Crew;

/* `member` is 0 on the calling thread, and differs on each of the others. */
typedef void CrewTask(void *data, int member);

Crew *crew_new(void);
void crew_free(Crew *crew);

/*
 * Runs `task` on up to `threads` threads, this one included, and returns when all have left it. A
 * helper that wakes too late does not run it at all, so the task must take work until none is left.
 */
void crew_run(Crew *crew, int threads, CrewTask *task, void *data);
