/* What every part of the console shares. The fields do not change once it has started. */
#pragma once

#include "console/people.h"

/* In the state folder: bodies on their way in. It is emptied at each start. */
#define UPLOADS "console-uploads"

typedef struct {
    const char *config;    /* the show's file */
    const char *state_dir; /* the console's own; it may also be the daemon's */
    const char *socket;    /* the daemon's control socket */
    char **names;          /* further host names that it answers to; may be NULL */
    People *people;
} Console;
