#pragma once

#include "show/loader.h"

/*
 * Refuses states, spawns and scenes that are sure to lead round to themselves in less than the
 * shortest period, or on through more actions than may nest. What hangs on an `if` is left to the
 * limit at run time.
 */
void loops_check(Loader *loader);
