/* Finds the known word closest to a mistyped one, for "did you mean". */
#pragma once

typedef struct {
    const char *typed;
    const char *best; /* NULL while nothing offered is close enough */
    int best_distance;
} Nearest;

/* Start from `(Nearest){.typed = word}` and offer each known word, which must outlive it. */
void nearest_offer(Nearest *nearest, const char *known);
