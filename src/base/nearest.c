#include "base/nearest.h"

#include <glib.h>
#include <string.h>

#define MAX_WORD 64

/* Edits between two words, ignoring case. Swapping two neighbours counts as one. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int cost[MAX_WORD + 1][MAX_WORD + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const int differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            cost[i][j] = MIN(cost[i - 1][j - 1] + differs, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void nearest_offer(Nearest *nearest, const char *known)
{
    const int typed_length = (int)strnlen(nearest->typed, MAX_WORD);
    const int known_length = (int)strnlen(known, MAX_WORD);
    const int distance = edit_distance(nearest->typed, typed_length, known, known_length);
    if (distance > (MAX(typed_length, known_length) + 1) / 2)
        return;
    if (!nearest->best || distance < nearest->best_distance) {
        nearest->best = known;
        nearest->best_distance = distance;
    }
}
