/* A thread that does jobs in turn, for whatever is too slow to do between two frames. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <systemd/sd-event.h>

typedef enum {
    WORKER_PROMPT,     /* someone is waiting for it */
    WORKER_BACKGROUND, /* gives way to drawing, and returns freed memory after each job */
    WORKER_INLINE,     /* no thread: the work is done as it is submitted, so a run can repeat */
} WorkerKind;

typedef struct Worker Worker;
typedef void WorkerStep(void *job);

/* `name` is a literal, for the thread, which starts with the first job. */
Worker *worker_new(const char *name, WorkerKind kind);
/* First completes every job. Their `done` steps must not submit more. */
void worker_free(Worker *worker);

/* Runs `work` on the thread, and later `done`, which may be NULL, in worker_collect. */
void worker_submit(Worker *worker, WorkerStep *work, WorkerStep *done, void *job);
/* Runs the `done` steps that are due, oldest first. Cheap when there are none. */
void worker_collect(Worker *worker);
/* Readable while there are some. */
int worker_fd(const Worker *worker);
/* Has `loop` collect them. */
bool worker_attach(Worker *worker, sd_event *loop, GError **error);
