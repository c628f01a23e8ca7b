/* Finds the boxes near a box. Built afresh for each step, in memory that the caller lends. */
#pragma once

#include "base/geometry.h"

typedef struct {
    Box bounds;
    int body;
} GridEntry;

/* Entries are sorted by the cell of their top left corner, so a row of cells is one run. */
typedef struct {
    const GridEntry *entries;
    const int *cell_starts;
    int columns, rows; /* 0 when empty */
    Point origin, cells_per_pixel;
    Extent largest;
} Grid;

/* How many ints `cell_starts` needs. */
#define GRID_CELL_ROOM(entry_count) ((entry_count) + 2)

Grid grid_build(const GridEntry *entries, int count, GridEntry *sorted, int *cell_starts);

/* Lists the entries that overlap `box`, and returns how many. `bodies` has room for them all. */
int grid_find(const Grid *grid, Box box, int *bodies);
