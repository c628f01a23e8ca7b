/* `keep` may name a counter that the objects of a layer with `each` have; see world/tally.h. */
#pragma once

#include "show/loader.h"

/* Once it is known which counters the show has, and before names are looked up. */
void kept_rows_link(Loader *loader);
