/*
 * Formulas: parsed once, checked once for each place that uses them, and then worked out with no
 * allocation. What a name stands for is left to the caller, who is asked about each Lookup.
 */
#pragma once

#include <glib.h>

#include "base/limits.h"
#include "base/random.h"
#include "formula/arithmetic.h"

#define LIMIT_FORMULA_NESTING 32 /* brackets, functions and signs inside one another */

typedef enum {
    LOOKUP_NAME,   /* name */
    LOOKUP_MEMBER, /* name.member */
    LOOKUP_RANK,   /* name.rank, or name.rank.member */
    LOOKUP_CELL,   /* name[row].member */
    LOOKUP_COUNT,  /* count(name) */
    LOOKUP_SUM,    /* sum(name.member) */
} LookupKind;

/* Something that a formula reads. */
typedef struct {
    LookupKind kind;
    const char *name, *member; /* the caller may put equal strings of its own in their place */
    int rank;
    /* The caller's, for what it has found the names to mean. */
    int meaning, index;
    bool own, of_other;
} Lookup;

typedef struct Term Term;

typedef struct {
    const char *text; /* as written */
    Lookup **lookups;
    int lookup_count;
    bool is_random;
    /* The caller's: where it was written, its place among others, and a bit for what it reads. */
    const char *file;
    int line, index;
    uint64_t reads;

    const Term *root;
    GPtrArray *blocks; /* its memory */
} Formula;

/* What stands between braces. The error says what to write instead. */
Formula *formula_parse(const char *text, GError **error);
/* A text with {formulas} in it. One that is a single {formula} gives that value as it is. */
Formula *formula_parse_text(const char *text, GError **error);
void formula_free(Formula *formula);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Formula, formula_free)

/* The } that ends the formula at whose { `text` points, or NULL. */
const char *formula_find_end(const char *text);

/* Its value if it is a plain number or text, else NULL. */
const Value *formula_constant(const Formula *formula);
/* The first plain value that it may give and `accept` refuses, else NULL. */
const Value *formula_find_outcome(const Formula *formula, bool (*accept)(Value value));

/* Whether it does sums with what a lookup gives, with no test that might spare a text. */
bool formula_counts_on(const Formula *formula, const Lookup *lookup);

typedef enum {
    FORMULA_ANY, /* known only when it is worked out, as with a cell */
    FORMULA_NUMBER,
    FORMULA_TEXT,
} FormulaType;

typedef FormulaType LookupTyper(void *data, const Lookup *lookup);

/* Refuses text where a number is needed, the result included if `wanted` is FORMULA_NUMBER. */
bool formula_check(const Formula *formula, FormulaType wanted, LookupTyper *type_of, void *data,
                   GError **error);

/* Room for the texts of the deepest formula. */
#define FORMULA_SCRATCH_BYTES ((size_t)4 * LIMIT_FORMULA_NESTING * LIMIT_TEXT_BYTES)

typedef struct Evaluation Evaluation;

/* `row` is for a LOOKUP_CELL. It may work out other formulas, with a copy of the Evaluation. */
typedef Value LookupReader(Evaluation *evaluation, const Lookup *lookup, int64_t row);

struct Evaluation {
    LookupReader *read;
    void *data;
    Random *random;
    /* Free memory. A text that is given lies there, and `scratch` is moved past it. */
    char *scratch, *scratch_end;
    /* Set to what went wrong, such as a division by zero. The reader may set it too. */
    const char *fault;
    /*
     * Lowered to how long the result is sure to hold. A reader gives a clock its Value.rate, and
     * from that follows when `floor(elapsed / 8)` or `elapsed > 5` will next change.
     */
    double steady_seconds;
};

Value formula_evaluate(const Formula *formula, Evaluation *evaluation);
/* As a plain number: a text that does not read as one is a fault, and gives 0. */
Value formula_number(const Formula *formula, Evaluation *evaluation);
bool formula_holds(const Formula *formula, Evaluation *evaluation);
