/* The show's tables as they now are. A `row` counts from 0 in its file, a `place` as shuffled. */
#pragma once

#include "table/follower.h"
#include "world/world.h"

typedef struct {
    Table *table;
    const Column **columns; /* for each of TableSpec.uses; NULL while the table has no header */
    int *rows, *places;     /* by place, and by row */
    bool is_shuffled;
} TableState;

void tables_init(World *world);
void tables_finish(World *world);
/* The most rows that it can come to have. */
int tables_capacity(const Show *show, int table);

void tables_shuffle(World *world, int table);

/* For a MEANING_CELL. `place` is from 1. */
Value tables_read_cell(const World *world, const Lookup *lookup, int64_t place, const char **fault);
/* `row`, or a column by the name that a formula gives it. Returns whether there is one such. */
bool tables_read_named(const World *world, int table, int row, Name name, Value *value);

/* A table's file has changed. `earlier_rows` is as table_match_rows gives it. Takes a reference. */
void world_set_table(World *world, int index, Table *table, const int *earlier_rows);
