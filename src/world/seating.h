/* Gives each row that a layer shows its object, and its cell of the grid. */
#pragma once

#include "world/internal.h"

/* One of the rows that a layer of placed objects shows. */
struct Seat {
    int row;          /* -1 once it has gone from the table */
    bool is_new;      /* its object has still to be made */
    ObjectRef object; /* which an action may have removed */
};

/* Shows `count` of the rows that pass, from the `first` on. */
void seating_update(World *world, int index, int first, int count);
/* Its motion begins again from there. */
void seating_move_home(World *world, Object *object, Point home);
/* Removes those that have faded out, and returns when the next will have. */
int64_t seating_see_off(World *world, int index);
/* Applies a layer's `transition`. Returns the time until which that holds. */
int64_t seating_fade(const World *world, const Object *object, float *alpha);
