/* One day's best scores, by the name of their counter, so that they outlive a reload. */
#pragma once

#include "store/records.h"
#include "world/outside.h"

typedef GHashTable Scoreboard;

Scoreboard *scoreboard_new(void);
void scoreboard_free(Scoreboard *board);
void scoreboard_clear(Scoreboard *board);
/* Returns whether it is among the best. */
bool scoreboard_enter(Scoreboard *board, Score score);
/* Replaces the world's table for each recorded counter of its show. */
void scoreboard_publish(Scoreboard *board, const Show *show, World *world);
