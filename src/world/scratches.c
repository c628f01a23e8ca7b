#include "world/scratches.h"

#include <string.h>

#define CELLS_PER_RADIUS 4
/* Enough for the share that is gone to be right to about a hundredth. */
#define LEAST_CELLS 16384

static Extent cell_size(const Scratches *scratches)
{
    return (Extent){scratches->outline.width / (float)scratches->columns,
                    scratches->outline.height / (float)scratches->rows};
}

static Point cell_middle(Extent cell, int column, int row)
{
    return (Point){((float)column + 0.5F) * cell.width, ((float)row + 0.5F) * cell.height};
}

void scratches_init(Scratches *scratches, const Sprite *sprite, const Shape *shape, float radius)
{
    const Box outline = shape->outline;
    const float area = outline.width * outline.height;
    const float side = CLAMP(radius / CELLS_PER_RADIUS, sqrtf(area / SCRATCH_MAX_CELLS),
                             sqrtf(area / LEAST_CELLS));
    scratches->sprite = sprite;
    scratches->outline = outline;
    scratches->columns = (int)CLAMP(outline.width / side, 1, SCRATCH_MAX_CELLS);
    scratches->rows =
        CLAMP((int)(outline.height / side), 1, SCRATCH_MAX_CELLS / scratches->columns);
    scratches->solid_count = scratches->gone_count = 0;
    memset(scratches->cells, SCRATCH_UNTOUCHED, (size_t)scratches->columns * scratches->rows);

    const Extent cell = cell_size(scratches);
    bool *solid = scratches->solid;
    for (int row = 0; row < scratches->rows; row++) {
        for (int column = 0; column < scratches->columns; column++, solid++) {
            const Point middle = cell_middle(cell, column, row);
            *solid = !shape->mask || mask_test(shape->mask, (int)middle.x, (int)middle.y);
            scratches->solid_count += *solid;
        }
    }
}

static float distance_to_stroke(Point point, Point from, Point to)
{
    const Point stroke = point_subtract(to, from);
    const float length_squared = point_dot(stroke, stroke);
    const float along =
        length_squared > 0 ? point_dot(point_subtract(point, from), stroke) / length_squared : 0;
    return point_length(point_subtract(point, point_between(from, to, CLAMP(along, 0, 1))));
}

static int cell_at(float position, float cell, int count)
{
    return (int)CLAMP(position / cell, 0, (float)(count - 1));
}

bool scratches_rub(Scratches *scratches, Point from, Point to, float radius)
{
    const Extent cell = cell_size(scratches);
    const float side = MAX(cell.width, cell.height);
    /* A finer stroke could pass between the cells. */
    radius = MAX(radius, side);
    const float reach =
        radius + side * (SCRATCH_UNTOUCHED - SCRATCH_EDGE) / SCRATCH_LEVELS_PER_CELL;
    const int left = cell_at(MIN(from.x, to.x) - reach, cell.width, scratches->columns);
    const int right = cell_at(MAX(from.x, to.x) + reach, cell.width, scratches->columns);
    const int top = cell_at(MIN(from.y, to.y) - reach, cell.height, scratches->rows);
    const int bottom = cell_at(MAX(from.y, to.y) + reach, cell.height, scratches->rows);
    bool changed = false;
    for (int row = top; row <= bottom; row++) {
        for (int column = left; column <= right; column++) {
            const int index = row * scratches->columns + column;
            const float outside =
                distance_to_stroke(cell_middle(cell, column, row), from, to) - radius;
            const float exact = SCRATCH_EDGE + outside / side * SCRATCH_LEVELS_PER_CELL;
            const uint8_t level = (uint8_t)CLAMP(exact, 0, SCRATCH_UNTOUCHED);
            if (level >= scratches->cells[index])
                continue;
            scratches->gone_count += scratches->solid[index] && level < SCRATCH_EDGE &&
                                     scratches->cells[index] >= SCRATCH_EDGE;
            scratches->cells[index] = level;
            changed = true;
        }
    }
    return changed;
}
