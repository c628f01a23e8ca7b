/* One background thread, for whatever is too slow to do between two frames. */
#pragma once

#include <glib.h>
#include <systemd/sd-event.h>

typedef struct Worker Worker;
typedef void WorkerStep(void *job);

Worker *worker_new(sd_event *loop, GError **error);
/* First completes every job. Their `done` steps must not submit more. */
void worker_free(Worker *worker);

/* Runs `work` on the thread, in turn, and then `done` (which may be NULL) on the loop. */
void worker_submit(Worker *worker, WorkerStep *work, WorkerStep *done, void *job);
