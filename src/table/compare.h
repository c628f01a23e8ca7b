/* What can be told from two versions of one table. */
#pragma once

#include "table/table.h"

/*
 * For each row of `now`, the row of `before` that it is, or -1 if it is new; for g_free. A row is
 * the same if all its cells are, or else if its key is: the column `id`, or the first in which no
 * two rows agree, words being preferred to numbers.
 */
int *table_match_rows(const Table *before, const Table *now);

typedef enum {
    TABLE_LOOKS_WHOLE,
    TABLE_MAY_BE_CUT, /* or its last rows were deleted: only time tells */
    TABLE_IS_CUT,
} TableWholeness;

/* Whether `now` was read from a half-written file. */
TableWholeness table_judge_wholeness(const Table *before, const Table *now);
