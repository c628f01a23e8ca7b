/* The slow steps from a show's files to something that can be played. */
#pragma once

#include "base/worker.h"
#include "daemon/daemon.h"

/* Its owner fills in the first part. Once it is run, exactly one of the last two has something. */
typedef struct {
    const DaemonOptions *options;
    Show *show;  /* NULL to read the files */
    Panel panel; /* of size 0 while there is no screen */

    BakedShow *baked;
    Problems *problems;
} Loading;

/* `show` and `panel` may be NULL. Takes a reference to `show`. */
Loading loading_init(const DaemonOptions *options, Show *show, const Panel *panel);
/* Any thread. */
void loading_run(Loading *loading);
void loading_finish(Loading *loading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loading, loading_finish)

/* Frees a baked show, which may be NULL, off the frame thread and before any later job. */
void loading_discard(Worker *worker, BakedShow *baked);
