/* The answers that the outside gives to a world's requests. */
#pragma once

#include "show/show.h"

typedef struct World World;

/*
 * Shows a prize: sets {prize} and {prize_code}, reports EVENT_PRIZE and goes to its scene. Until
 * this answers an EVENT_DRAW, further draws are ignored. `code` may be NULL.
 */
void world_award(World *world, int pool, int prize, const char *code);

/* Replaces today's best values of a counter, highest first. `record` also enters one at once. */
void world_set_high_scores(World *world, int counter, const int64_t *scores, int count);
