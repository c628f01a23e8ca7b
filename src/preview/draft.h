/* A show that is being edited: the last good version plays, and follows its files. */
#pragma once

#include "cli/command.h"
#include "preview/watch.h"

typedef struct {
    const char *config;
    const PlayOptions *options;
    Show *show;     /* the last that loaded; NULL if none has */
    Player *player; /* NULL until a show has been staged */
    StoreClient *store;
    SoundPlayer *sound;
    char *mistakes; /* one a line; NULL if there are none */
    Watch watch;
    int64_t retry_usec;
} Draft;

/* Reads the show, but does not stage it. */
void draft_init(Draft *draft, const char *config, const PlayOptions *options);
void draft_finish(Draft *draft);

/* Reads the files again if they have been saved. Returns whether the show should be staged again.
 */
bool draft_follow_files(Draft *draft);

/* Plays the show on a panel of `size`. `restart` also resets its counters and prizes. */
void draft_stage(Draft *draft, Size size, bool restart, int64_t show_usec);
