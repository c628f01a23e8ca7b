/* What the daemon's own files share. It all belongs to the event loop's thread. */
#pragma once

#include "base/worker.h"
#include "daemon/control.h"
#include "daemon/daemon.h"
#include "daemon/frames.h"
#include "input/input.h"

typedef struct Calibrator Calibrator;
typedef struct Reloader Reloader;
typedef struct Schedule Schedule;
typedef struct Verbs Verbs;

typedef struct {
    const DaemonOptions *options;
    sd_event *loop;
    int64_t started_usec;
    bool stopping;

    Control *control;
    Worker *worker;
    StoreClient *store;
    SoundPlayer *sound;
    Display *display;
    Input *input;
    Frames *frames;
    Reloader *reloader;
    Schedule *schedule;
    Verbs *verbs;
    Calibrator *calibrator; /* only while calibrating */

    Player *player; /* NULL until a show has loaded */
    sd_event_source *player_source;
    char *fault;  /* why there is no show to put on this screen, a problem a line; or NULL */
    Player *card; /* in front of the show, which is paused meanwhile; or NULL */
} Daemon;
