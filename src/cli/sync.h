/* The command line of `diorama sync`, which both it and the service's own program read. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *name, *state_dir, *database;
} SyncOptions;

/* On false it has said why. */
bool sync_parse(SyncOptions *options, int argc, char **argv);
void sync_options_finish(SyncOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SyncOptions, sync_options_finish)
