/*
 * Puts true values in place of the tags of show/deferred.h. The world plays a copy of each scene,
 * and an object a copy of each state that has formulas, so the rest of it sees only plain numbers.
 */
#pragma once

#include "world/evaluator.h"

/* Each takes a plain value or a tag. `object` and `until_usec` are as for world_evaluate. */
float settle_float(const World *world, Object *object, float number, int64_t *until_usec);
Color settle_color(const World *world, Object *object, Color color, int64_t *until_usec);
int64_t settle_count(const World *world, Object *object, int64_t count, int64_t *until_usec);
/* A rate of 0 gives USEC_NEVER. */
int64_t settle_usec(const World *world, Object *object, int64_t usec, int64_t *until_usec);
Point settle_point(const World *world, Object *object, Point point, int64_t *until_usec);
Range settle_range(const World *world, Object *object, Range range);
Box settle_box(const World *world, Object *object, Box box);

typedef struct Copies Copies;

Copies *copies_new(const Show *show);
void copies_free(Copies *copies);

/* The copy lasts until the next. How many arrive on a layer, and how fast, is left to emitter.c. */
const Scene *settle_scene(World *world, const Scene *written);
/* In that copy. */
Emitter *settled_emitter(const World *world, int layer);

/* `written` itself if it has no formulas. A copy outlasts the object's next change of state. */
const State *settle_state(World *world, Object *object, const State *written);
Timers settle_actor_every(World *world, Object *object);
