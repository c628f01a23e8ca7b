/* Prizes from a spreadsheet. */
#pragma once

#include "show/loader.h"

/*
 * A pool as if each entry with `each` had been written out, once for each row of that table.
 * NULL after reporting a mistake.
 */
const Node *pool_rows_expand(Loader *loader, const Node *pool);
