/* Notices saved files by looking at them, which also works on shared and network folders. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    GStrv paths;
    uint64_t loaded, seen; /* fingerprints of the files */
    int64_t next_look_usec;
} Watch;

void watch_finish(Watch *watch);

/* Call just before loading: only what is saved from now on counts as a change. */
void watch_mark(Watch *watch);
/* Call after loading, with the files and folders that were read. */
void watch_set_paths(Watch *watch, const char *const *paths);
/* Whether something has changed and then been left alone, so that it is probably whole. */
bool watch_changed(Watch *watch, int64_t now_usec);
