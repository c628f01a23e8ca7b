/*
 * Formulas are parsed where they are met. Their names are looked up once the whole show is read,
 * and checked for each actor that uses them, as an object's own names come first.
 */
#pragma once

#include "show/keys.h"

typedef struct {
    Formula *formula;
    const Node *node;
    FormulaType wanted;
    bool live;                 /* so it cannot be random */
    bool written;              /* it is the counter of a `set` or an `add` */
    bool watched;              /* it is the test of an object's on_change */
    const Lookup *assigned_to; /* it is what a `set` puts there */
    const Each *rows;          /* it is this one's `where` */
    /* Filled in from the key that is being read. */
    bool objectless, has_other;
    int scene;
    bool repeated; /* see formulas_repeat */
} FormulaUse;

/* A run of loader->formulas. */
typedef struct {
    int first, end;
} FormulaSpan;

/* Each returns NULL after reporting a mistake. `use` needs its node, and what is special to it. */
const Formula *formulas_read(Loader *loader, const char *text, FormulaUse use);
/* The node's string, which is a text with {formulas} in it. */
const Formula *formulas_read_text(Loader *loader, FormulaUse use);
/* The node is a number, true, false or one "{formula}". */
const Formula *formulas_read_number(Loader *loader, FormulaUse use);

ValueReader read_live_formula; /* const Formula *: a number or a test */
ValueReader read_own_counters; /* Counters */

bool node_has_formula(const Node *node);
/* A counter's starting number or text. */
bool read_counter_start(Loader *loader, const Node *node, Counter *counter);

/* Those read since there were `first`. */
FormulaSpan formulas_since(const Loader *loader, int first);
/* For a named sprite: its formulas count as written here too. */
void formulas_repeat(Loader *loader, FormulaSpan span);
/* The objects of `actor` work these out. */
void formulas_give(Loader *loader, FormulaSpan span, const Actor *actor);

/* A text much as it will read when the show starts. It lives as long as the show. */
const char *formulas_sample(Loader *loader, const Formula *formula);

/* Once every actor is cast, and before references_check. */
void formulas_finish(Loader *loader);

/* Reports a mistake in a formula, and returns false. */
bool formulas_refuse(Loader *loader, const Node *node, const char *format, ...) G_GNUC_PRINTF(3, 4);
