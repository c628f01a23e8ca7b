/* Works out a show's formulas against the world as it now is. `object` may always be NULL. */
#pragma once

#include "world/world.h"

typedef struct Evaluator Evaluator;
typedef struct Object Object;

Evaluator *evaluator_new(World *world);
void evaluator_free(Evaluator *evaluator);

/*
 * Each lowers `*until_usec`, if that is given, to when time alone may change the result. A text is
 * valid until the next call, or until a counter is set.
 */
Value world_evaluate(const World *world, Object *object, const Formula *formula,
                     int64_t *until_usec);
Value world_number(const World *world, Object *object, const Formula *formula, int64_t *until_usec);
bool world_holds(const World *world, Object *object, const Formula *formula, int64_t *until_usec);

/* Which of so many texts the counter `language` picks. */
int world_language(const World *world, int choice_count);
/* What a sprite's text says. */
const char *world_spell_text(const World *world, Object *object, const Sprite *sprite,
                             char room[VALUE_NUMBER_BYTES], int64_t *until_usec);

/* Kept for world_take_fault, the first time for each formula. */
void world_note_fault(const World *world, const Formula *formula, const char *what);

/* What a LookupReader has as Evaluation.data. */
typedef struct {
    World *world;
    Object *object;
    char **scratch; /* where a formula that the reader sets off may put its texts */
} Asker;

/* lookup.c */
LookupReader lookup_read;
