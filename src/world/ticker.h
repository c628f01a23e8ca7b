/* A layer whose objects run across its area end to end, however wide each turns out to be. */
#pragma once

#include "world/world.h"

/* Takes off those that have left, and brings on those that are about to be seen. */
void ticker_run(World *world, int layer);
