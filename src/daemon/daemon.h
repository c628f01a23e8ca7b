/* Plays a show on the screen until told to stop, whatever happens to its devices and its files. */
#pragma once

#include "display/display.h"
#include "player/player.h"

typedef struct {
    const char *config;
    const char *socket;       /* NULL: the default one, or none if this user cannot make that */
    const char *input_folder; /* where the event nodes are */
    const char *state_dir;
    DisplayOptions display; /* without the handlers */
    PlayerOptions player;   /* without the handler, the store and the sound */
} DaemonOptions;

/* Before any thread starts, so that every signal waits for the event loop. */
void daemon_block_signals(void);

/* Returns true after TERM or INT. A broken show is not a failure: it waits for a reload. */
bool daemon_run(const DaemonOptions *options, GError **error);
