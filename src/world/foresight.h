/* What a figure will say once its table has moved on, so that its picture can be baked ahead. */
#pragma once

#include "world/world.h"

/*
 * Once its layer has turned `step` pages, or the rows that it reads by number are `step` further
 * on; NULL if there is no such row. `scratch` has FORMULA_SCRATCH_BYTES, and may hold the result.
 */
const char *world_foresee_text(const World *world, const Figure *figure, int step, char *scratch);
