/* A top ten. */
#pragma once

#include "formula/value.h"
#include "show/show.h"

#define SCORE_NAME_BYTES 64

typedef struct {
    Value value; /* a number, with no text */
    char name[SCORE_NAME_BYTES];
} Score;

typedef struct {
    Score ranks[HIGH_SCORE_RANKS]; /* highest first, and of equals the earliest */
    int count;
} HighScores;

/* A text scores 0, and a long name is cut short. */
static inline Score score_of(Value value, const char *name)
{
    Score score = {.value = value.kind == VALUE_DECIMAL ? value_number(value.decimal)
                                                        : value_whole(value.whole)};
    text_copy(score.name, sizeof score.name, name);
    return score;
}

/* Returns whether it is among the best. */
static inline bool high_scores_enter(HighScores *best, const Score *score)
{
    int rank = best->count;
    for (; rank > 0 && value_compare(best->ranks[rank - 1].value, score->value) < 0; rank--) {
        if (rank < HIGH_SCORE_RANKS)
            best->ranks[rank] = best->ranks[rank - 1];
    }
    if (rank == HIGH_SCORE_RANKS)
        return false;
    best->ranks[rank] = *score;
    best->count = MIN(best->count + 1, HIGH_SCORE_RANKS);
    return true;
}
