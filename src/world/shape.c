#include "world/shape.h"

/* Larger overlaps of two masks are sampled on a grid this fine, rather than at every pixel. */
#define MAX_SAMPLES_A_SIDE 64
/* In pixels. It keeps rounding from changing the answer where a short cut is taken. */
#define MARGIN 0.05F

static Box box_about(Point middle, float width, float height)
{
    return (Box){middle.x - width / 2, middle.y - height / 2, width, height};
}

Box shape_sprite_bounds(const Shape *shape)
{
    const float along = fabsf(shape->turn.x) * shape->scale;
    const float across = fabsf(shape->turn.y) * shape->scale;
    return box_about(shape->middle, shape->outline.width * along + shape->outline.height * across,
                     shape->outline.width * across + shape->outline.height * along);
}

Box shape_bounds(const Shape *shape)
{
    if (shape->kind == HIT_CIRCLE)
        return box_about(shape->middle, 2 * shape->radius, 2 * shape->radius);
    return shape_sprite_bounds(shape);
}

Point shape_to_sprite(const Shape *shape, Point point)
{
    const Point local = point_turn((Point){point.x - shape->at.x, point.y - shape->at.y},
                                   (Point){shape->turn.x, -shape->turn.y});
    return (Point){(shape->mirrored ? -local.x : local.x) / shape->scale - shape->outline.x,
                   local.y / shape->scale - shape->outline.y};
}

static bool box_reaches(Box box, Point point, float reach)
{
    if (reach == 0)
        return box_contains(box, point);
    const float x = fabsf(point.x - box.x - box.width / 2) - box.width / 2;
    const float y = fabsf(point.y - box.y - box.height / 2) - box.height / 2;
    /* MAX(0, x), which the compiler would make a branch. */
    const Point outside = {(x + fabsf(x)) / 2, (y + fabsf(y)) / 2};
    return outside.x * outside.x + outside.y * outside.y < reach * reach;
}

static int mask_index(float position, int count)
{
    return (int)CLAMP(position, 0, (float)(count - 1));
}

static bool mask_reaches(const Mask *mask, Point point, float reach)
{
    const int left = mask_index(point.x - reach, mask->width);
    const int right = mask_index(point.x + reach, mask->width);
    const int bottom = mask_index(point.y + reach, mask->height);
    for (int y = mask_index(point.y - reach, mask->height); y <= bottom; y++) {
        const MaskSpan span = mask_row_span(mask, y);
        const float across = MAX(0, fabsf(point.y - (float)y - 0.5F) - 0.5F - MARGIN);
        const float along = sqrtf(MAX(0, reach * reach - across * across)) + 1;
        const int last = MIN(MIN(right, span.end - 1), mask_index(point.x + along, mask->width));
        for (int x = MAX(MAX(left, span.first), mask_index(point.x - along, mask->width));
             x <= last; x++) {
            if (mask_test(mask, x, y) && box_reaches((Box){(float)x, (float)y, 1, 1}, point, reach))
                return true;
        }
    }
    return false;
}

bool shape_reaches(const Shape *shape, Point point, float reach)
{
    if (shape->kind == HIT_NONE)
        return false;
    if (shape->kind == HIT_CIRCLE) {
        const Point way = {point.x - shape->middle.x, point.y - shape->middle.y};
        return way.x * way.x + way.y * way.y < (shape->radius + reach) * (shape->radius + reach);
    }
    const Point local = shape_to_sprite(shape, point);
    const Box whole = {0, 0, shape->outline.width, shape->outline.height};
    return box_reaches(whole, local, reach / shape->scale) &&
           (!shape->mask || mask_reaches(shape->mask, local, reach / shape->scale));
}

typedef struct {
    float inner, outer;
} Radii;

static Radii radii_of(const Shape *shape)
{
    const Box box = shape->outline;
    if (shape->kind == HIT_CIRCLE)
        return (Radii){shape->radius - MARGIN, shape->radius + MARGIN};
    if (!shape->mask)
        return (Radii){MIN(box.width, box.height) / 2 * shape->scale - MARGIN,
                       sqrtf(box.width * box.width + box.height * box.height) / 2 * shape->scale +
                           MARGIN};
    /* A mask has whole pixels, and a sprite need not. */
    const float slack = fabsf(box.width - (float)shape->mask->width) +
                        fabsf(box.height - (float)shape->mask->height);
    return (Radii){(shape->mask->inner_radius - slack) * shape->scale - MARGIN,
                   (shape->mask->outer_radius + slack) * shape->scale + MARGIN};
}

Collider collider_of(const Shape *shape)
{
    const Box bounds = shape_bounds(shape);
    const Radii radii = radii_of(shape);
    const float cell = MAX(1, MAX(bounds.width, bounds.height) / MAX_SAMPLES_A_SIDE);
    return (Collider){bounds, radii.inner, radii.outer, cell * (float)G_SQRT2, *shape};
}

/* Narrows `span` to the part of the line at `y` that the shape might cover. */
static void narrow_to_shape(Range *span, const Collider *collider, float y)
{
    const Shape *const shape = &collider->shape;
    Range own;
    if (shape->mask && shape->turn.x == 1 && shape->turn.y == 0) {
        const float row = floorf((y - shape->at.y) / shape->scale - shape->outline.y);
        const MaskSpan pixels = mask_row_span(shape->mask, mask_index(row, shape->mask->height));
        const float first = ((float)pixels.first + shape->outline.x) * shape->scale - MARGIN;
        const float end = ((float)pixels.end + shape->outline.x) * shape->scale + MARGIN;
        own = shape->mirrored ? (Range){shape->at.x - end, shape->at.x - first}
                              : (Range){shape->at.x + first, shape->at.x + end};
    } else {
        const float across = y - shape->middle.y;
        const float along =
            sqrtf(MAX(0, collider->outer_radius * collider->outer_radius - across * across));
        own = (Range){shape->middle.x - along, shape->middle.x + along};
    }
    *span = (Range){MAX(span->low, own.low), MIN(span->high, own.high)};
}

/* A grid of points over the overlap of two shapes' bounds. */
typedef struct {
    Point corner;
    int columns, rows;
    Extent cell;
} Samples;

static Samples samples_between(Box first, Box second)
{
    const Point corner = {MAX(first.x, second.x), MAX(first.y, second.y)};
    const float width = MIN(first.x + first.width, second.x + second.width) - corner.x;
    const float height = MIN(first.y + first.height, second.y + second.height) - corner.y;
    const int columns = (int)CLAMP(ceilf(width), 1, MAX_SAMPLES_A_SIDE);
    const int rows = (int)CLAMP(ceilf(height), 1, MAX_SAMPLES_A_SIDE);
    return (Samples){corner, columns, rows, {width / (float)columns, height / (float)rows}};
}

static bool share_a_sample_in_row(const Collider *a, const Collider *b, const Samples *samples,
                                  int row)
{
    const float y = samples->corner.y + ((float)row + 0.5F) * samples->cell.height;
    Range span = {-INFINITY, INFINITY};
    narrow_to_shape(&span, a, y);
    narrow_to_shape(&span, b, y);
    if (span.low > span.high)
        return false;
    for (int column =
             mask_index((span.low - samples->corner.x) / samples->cell.width, samples->columns);
         column < samples->columns; column++) {
        const Point sample = {samples->corner.x + ((float)column + 0.5F) * samples->cell.width, y};
        if (sample.x > span.high)
            break;
        if (shape_reaches(&a->shape, sample, 0) && shape_reaches(&b->shape, sample, 0))
            return true;
    }
    return false;
}

/* Works outward from the row of `likeliest`, as far as the two outer circles overlap. */
static bool share_a_sample(const Collider *a, const Collider *b, const Samples *samples,
                           float distance)
{
    const float sum = a->outer_radius + b->outer_radius;
    const float likeliest =
        a->shape.middle.y + (b->shape.middle.y - a->shape.middle.y) * (a->outer_radius / sum);
    const float reach = MIN(sum, sum - distance + sqrtf(2 * sum * (sum - distance)));
    const float top = samples->corner.y, height = samples->cell.height;
    const int middle = mask_index((likeliest - top) / height, samples->rows);
    const int first = mask_index((likeliest - reach - top) / height, samples->rows);
    const int last = mask_index((likeliest + reach - top) / height, samples->rows);
    for (int down = middle, up = middle - 1; down <= last || up >= first; down++, up--) {
        if ((down <= last && share_a_sample_in_row(a, b, samples, down)) ||
            (up >= first && share_a_sample_in_row(a, b, samples, up)))
            return true;
    }
    return false;
}

static bool is_upright_box(const Shape *shape)
{
    return shape->kind == HIT_BOX && shape->turn.y == 0;
}

static bool outlines_touch(const Collider *a, const Collider *b, float distance)
{
    if (a->shape.kind == HIT_CIRCLE)
        return shape_reaches(&b->shape, a->shape.middle, a->shape.radius);
    if (b->shape.kind == HIT_CIRCLE)
        return shape_reaches(&a->shape, b->shape.middle, b->shape.radius);
    if (is_upright_box(&a->shape) && is_upright_box(&b->shape))
        return true;
    const Samples samples = samples_between(a->bounds, b->bounds);
    return samples.cell.width > 0 && samples.cell.height > 0 &&
           share_a_sample(a, b, &samples, distance);
}

/* Most pairs are settled by the circles round and within them, and never look at a pixel. */
bool colliders_touch(const Collider *a, const Collider *b)
{
    const Point way = {b->shape.middle.x - a->shape.middle.x,
                       b->shape.middle.y - a->shape.middle.y};
    const float distance = sqrtf(way.x * way.x + way.y * way.y);
    const float shared_width = MIN(a->inner_radius + b->inner_radius - distance,
                                   2 * MIN(a->inner_radius, b->inner_radius));
    const bool surely = shared_width > MIN(a->sure_width, b->sure_width);
    const bool possibly = distance < a->outer_radius + b->outer_radius;
    return surely == possibly ? surely : outlines_touch(a, b, distance);
}
