/* Finds what each name in a formula means, and refuses those that mean nothing where they stand. */
#pragma once

#include "show/formulas.h"

/* A formula, as the objects of one actor work it out. */
typedef struct {
    Loader *loader;
    const FormulaUse *use;
    /* NULL where there is no object, and in a sprite or an actor that nothing uses. */
    const Actor *actor;
} Scope;

/* Setting a counter that the object does not have brings one of the show's into being. */
void lookups_define_written(const Scope *scope);
/* Fills in the formula's lookups and its `reads`, which are the same in every scope. */
void lookups_resolve(Loader *loader, const FormulaUse *use);
void lookups_check(const Scope *scope);

/* Whether it names one of the show's counters, or a built-in. */
bool lookups_is_defined(const Loader *loader, Name name);
/* A built-in whose name no counter may take. */
bool lookups_is_reserved(const char *name);
