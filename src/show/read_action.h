#pragma once

#include "show/keys.h"

ValueReader read_actions;  /* Actions */
ValueReader read_cues;     /* Timers */
ValueReader read_every;    /* Timers */
ValueReader read_watchers; /* Watchers */

/* The name of each Verb, as an action's first word, NULL-terminated. */
extern const char *const verb_words[];
