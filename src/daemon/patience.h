/* How long a reload, closing time or a new campaign waits for the visitor. */
#pragma once

#include "player/player.h"

/*
 * Whether a change that has been wanted since `since_usec` must still wait. `prize_usec` is when a
 * prize was last awarded: one that comes at the end of the wait gets time of its own.
 */
bool patience_holds(PlayerEngagement engagement, int64_t since_usec, int64_t prize_usec,
                    int64_t now_usec);
