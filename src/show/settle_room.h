/* Finds the states that have formulas to be worked out as they begin, and the room that takes. */
#pragma once

#include "show/loader.h"

/* Sets State.settles, and raises Show.settle_room. */
void settle_room_add_state(Loader *loader, State *state, Origin origin);
void settle_room_add_timers(Loader *loader, Timers timers, Origin origin);
/* For a camera's path. */
void settle_room_add_path(Loader *loader, const Path *path, Origin origin);
