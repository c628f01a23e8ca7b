/* The answers that the outside gives to a world's requests. */
#pragma once

#include "world/high_scores.h"

typedef struct World World;

/*
 * Answers an EVENT_DRAW: sets {prize} and {prize_code}, reports EVENT_PRIZE and goes to the prize's
 * scene. `code` may be NULL.
 */
void world_award(World *world, int pool, int prize, const char *code);
/* The other answer: its key has drawn before. */
void world_refuse_draw(World *world);
/* Gives back a win that a restart interrupted, in `scene`, or with -1 in the one that is showing.
 */
void world_resume_award(World *world, int pool, int prize, const char *code, int scene);

/* Replaces today's best values of a counter. `record` also enters one at once. */
void world_set_high_scores(World *world, int counter, const HighScores *best);
/* As WorldOptions.kept, for values that came late. */
void world_restore_kept(World *world, GHashTable *kept);
