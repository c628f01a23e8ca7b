#include "world/grid.h"

#include <string.h>

static int cell_along(float offset, float cells_per_pixel, int count)
{
    const float cell = offset * cells_per_pixel;
    return cell > 0 ? (int)MIN(cell, (float)(count - 1)) : 0;
}

static int column_of(const Grid *grid, float x)
{
    return cell_along(x - grid->origin.x, grid->cells_per_pixel.x, grid->columns);
}

static int row_of(const Grid *grid, float y)
{
    return cell_along(y - grid->origin.y, grid->cells_per_pixel.y, grid->rows);
}

static int cell_of(const Grid *grid, const GridEntry *entry)
{
    return row_of(grid, entry->bounds.y) * grid->columns + column_of(grid, entry->bounds.x);
}

/* About one roughly square cell for each entry. */
static Grid lay_out(const GridEntry *entries, int count)
{
    Grid grid = {.origin = {INFINITY, INFINITY}};
    Point far = {-INFINITY, -INFINITY};
    for (int i = 0; i < count; i++) {
        const Box box = entries[i].bounds;
        grid.origin = (Point){MIN(grid.origin.x, box.x), MIN(grid.origin.y, box.y)};
        far = (Point){MAX(far.x, box.x), MAX(far.y, box.y)};
        grid.largest =
            (Extent){MAX(grid.largest.width, box.width), MAX(grid.largest.height, box.height)};
    }
    const Extent span = {far.x - grid.origin.x + 1, far.y - grid.origin.y + 1};
    const float columns = sqrtf((float)count * (span.width / span.height));
    grid.columns = columns > 1 ? (int)MIN(columns, (float)count) : 1;
    grid.rows = count / grid.columns;
    grid.cells_per_pixel =
        (Point){(float)grid.columns / span.width, (float)grid.rows / span.height};
    return grid;
}

Grid grid_build(const GridEntry *entries, int count, GridEntry *sorted, int *cell_starts)
{
    if (count <= 0)
        return (Grid){0};
    Grid grid = lay_out(entries, count);
    const int cell_count = grid.columns * grid.rows;

    /* Counted two places on, so that filling leaves each cell's start in its own place. */
    memset(cell_starts, 0, GRID_CELL_ROOM(cell_count) * sizeof *cell_starts);
    for (int i = 0; i < count; i++)
        cell_starts[cell_of(&grid, &entries[i]) + 2]++;
    for (int cell = 2; cell < GRID_CELL_ROOM(cell_count); cell++)
        cell_starts[cell] += cell_starts[cell - 1];
    for (int i = 0; i < count; i++)
        sorted[cell_starts[cell_of(&grid, &entries[i]) + 1]++] = entries[i];

    grid.entries = sorted;
    grid.cell_starts = cell_starts;
    return grid;
}

int grid_find(const Grid *grid, Box box, int *bodies)
{
    if (!grid->columns)
        return 0;
    const int first_column = column_of(grid, box.x - grid->largest.width);
    const int end_column = column_of(grid, box.x + box.width) + 1;
    const int last_row = row_of(grid, box.y + box.height);
    int count = 0;
    for (int row = row_of(grid, box.y - grid->largest.height); row <= last_row; row++) {
        const int *const starts = &grid->cell_starts[(size_t)row * grid->columns];
        const GridEntry *const end = &grid->entries[starts[end_column]];
        for (const GridEntry *entry = &grid->entries[starts[first_column]]; entry < end; entry++) {
            bodies[count] = entry->body;
            count += box_overlaps(box, entry->bounds);
        }
    }
    return count;
}
