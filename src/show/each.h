/* What a layer with `each` does with its table's rows. */
#pragma once

#include "base/geometry.h"
#include "formula/formula.h"

typedef struct {
    int index;                   /* in Show.eaches */
    int table;                   /* an index in Show.tables */
    bool arrives;                /* a crowd or rain, whose arrivals take the rows in turn */
    const Formula *where, *page; /* NULL for none */
    Size grid;                   /* 0 for none; each side may be deferred */
    int page_rows;               /* the most that it shows at once */
    int64_t transition_usec;
} Each;
