/* What the names in a show's formulas stand for. show/lookups.c decides, and world/lookup.c reads.
 */
#pragma once

#include "formula/formula.h"

/* Interned by its show: two names are the same exactly when the pointers are. */
typedef const char *Name;

/*
 * Lookup.meaning. Where Lookup.own is set, a value of that name that the object has comes first.
 * Those from MEANING_HP on belong to an object: this one, or with a LOOKUP_MEMBER the oldest of the
 * layer `name`, or with Lookup.of_other the one that this has met.
 */
typedef enum {
    MEANING_UNKNOWN,
    MEANING_COUNTER,    /* index in Show.counters */
    MEANING_HIGH_SCORE, /* index in Show.counters, and rank */
    MEANING_CELL,       /* index in Show.tables */
    MEANING_ROW_COUNT,  /* the same */
    MEANING_SCORE_NAME, /* the same */
    MEANING_LAYER_COUNT,
    MEANING_LAYER_SUM,
    MEANING_COLUMN_SUM, /* as a MEANING_CELL */
    MEANING_TIME_LEFT,
    MEANING_ELAPSED,
    MEANING_NOW,
    MEANING_LINE,
    MEANING_PRIZE,
    MEANING_PRIZE_CODE,
    MEANING_PRIZE_NAME,
    MEANING_PRIZE_INDEX,
    MEANING_HP,
    MEANING_SCRATCHED,
    MEANING_X,
    MEANING_Y,
    MEANING_WIDTH,
    MEANING_HEIGHT,
} Meaning;

#define HIGH_SCORE_RANKS 10

/* Formula.reads. Counters share the bits that are left. */
#define READS_OWN (UINT64_C(1) << 0)  /* so it may differ from one object to the next */
#define READS_TIME (UINT64_C(1) << 1) /* so it may change by itself */
#define READS_REST (UINT64_C(1) << 2) /* what anything that happens may change, such as a place */
#define READS_TABLES (UINT64_C(1) << 3)
#define READS_COUNTER(index) (UINT64_C(1) << (4 + (index) % 60))

/* A counter of the show, or one that each object of an actor has. */
typedef struct {
    Name name;
    Value start;
    const Formula *start_formula; /* an object's may have this instead */
    FormulaType type;             /* as its starting value was written */
    bool recorded;                /* some action records it, or some text shows its high scores */
    bool kept;                    /* it is stored */
    bool is_tally;                /* it is the show's store of a counter that each row has */
    int tally;                    /* that one's index plus 1, in an object's counter that is kept */
} Counter;

typedef struct {
    const Counter *items;
    int count;
} Counters;
