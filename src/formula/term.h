/* A parsed formula is a tree of these. */
#pragma once

#include "formula/format.h"
#include "formula/formula.h"

typedef enum {
    TERM_CONSTANT,
    TERM_LOOKUP, /* a cell's has its row as an operand */
    TERM_FORMAT,
    TERM_JOIN,
    TERM_IF,
    TERM_CHOOSE,
    TERM_LEFT,
    TERM_FIRST_NUMERIC,
    TERM_OR = TERM_FIRST_NUMERIC,
    TERM_AND,
    TERM_NOT,
    TERM_LESS,
    TERM_AT_MOST,
    TERM_EQUAL,
    TERM_UNEQUAL,
    TERM_AT_LEAST,
    TERM_MORE,
    TERM_ADD,
    TERM_SUBTRACT,
    TERM_MULTIPLY,
    TERM_DIVIDE,
    TERM_REMAINDER,
    TERM_NEGATE,
    TERM_MIN,
    TERM_MAX,
    TERM_ROUND,
    TERM_FLOOR,
    TERM_ABS,
    TERM_LEN,
    TERM_NUMBER,
    TERM_RANDOM,
} TermKind;

struct Term {
    TermKind kind;
    Term *first; /* of its operands */
    Term *next;  /* the operand after this one */
    union {
        Value constant;
        const Lookup *lookup;
        Format format;
    };
    int start, end; /* in Formula.text */
};
