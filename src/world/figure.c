#include "world/figure.h"

/* Larger overlaps of two masks are sampled on a grid this fine, rather than at every pixel. */
#define MAX_SAMPLES_A_SIDE 64

Extent figure_size(const Figure *figure)
{
    const Sprite *const sprite = figure->state->sprite;
    if (!sprite)
        return (Extent){0, 0};
    return sprite->kind == SPRITE_CLIP ? sprite->clip->frames[figure->frame].size : sprite->size;
}

Shape shape_of(const Figure *figure, Extent size, Point offset)
{
    const State *const state = figure->state;
    const Mask *const mask = state->hit.shape == HIT_PIXELS && state->sprite && state->sprite->masks
                                 ? state->sprite->masks[figure->frame]
                                 : NULL;
    const HitShape kind = state->hit.shape == HIT_PIXELS && !mask ? HIT_BOX : state->hit.shape;
    const Point at = {figure->at.x + offset.x, figure->at.y + offset.y};
    const Point turn = figure->angle == 0 ? (Point){1, 0} : point_from_angle(figure->angle);
    const Point upright = {(0.5F - state->anchor.x) * size.width * figure->scale,
                           (0.5F - state->anchor.y) * size.height * figure->scale};
    const Point to_middle =
        point_turn((Point){figure->mirrored ? -upright.x : upright.x, upright.y}, turn);
    return (Shape){
        .kind = figure->scale > 0 ? kind : HIT_NONE,
        .at = at,
        .turn = turn,
        .middle = {at.x + to_middle.x, at.y + to_middle.y},
        .scale = figure->scale,
        .mirrored = figure->mirrored,
        .outline = {-state->anchor.x * size.width, -state->anchor.y * size.height, size.width,
                    size.height},
        .mask = mask,
        .radius = state->hit.radius * figure->scale,
    };
}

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

/* From the sprite's top left corner, in its own unscaled pixels. */
static Point to_sprite(const Shape *shape, Point point)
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
    const int right = mask_index(point.x + reach, mask->width);
    const int bottom = mask_index(point.y + reach, mask->height);
    for (int y = mask_index(point.y - reach, mask->height); y <= bottom; y++) {
        for (int x = mask_index(point.x - reach, mask->width); x <= right; x++) {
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
    const Point local = to_sprite(shape, point);
    const Box whole = {0, 0, shape->outline.width, shape->outline.height};
    return box_reaches(whole, local, reach / shape->scale) &&
           (!shape->mask || mask_reaches(shape->mask, local, reach / shape->scale));
}

static bool share_a_sample(const Shape *a, const Shape *b)
{
    const Box first = shape_bounds(a);
    const Box second = shape_bounds(b);
    const Point corner = {MAX(first.x, second.x), MAX(first.y, second.y)};
    const float width = MIN(first.x + first.width, second.x + second.width) - corner.x;
    const float height = MIN(first.y + first.height, second.y + second.height) - corner.y;
    const int columns = (int)CLAMP(ceilf(width), 1, MAX_SAMPLES_A_SIDE);
    const int rows = (int)CLAMP(ceilf(height), 1, MAX_SAMPLES_A_SIDE);
    const Extent cell = {width / (float)columns, height / (float)rows};
    /* Starting in the middle, where a contact is likeliest. */
    for (int row = 0; row < rows; row++) {
        const float y = corner.y + ((float)((row + rows / 2) % rows) + 0.5F) * cell.height;
        for (int column = 0; column < columns; column++) {
            const Point sample = {corner.x + ((float)column + 0.5F) * cell.width, y};
            if (shape_reaches(a, sample, 0) && shape_reaches(b, sample, 0))
                return true;
        }
    }
    return false;
}

static bool is_upright_box(const Shape *shape)
{
    return shape->kind == HIT_BOX && shape->turn.y == 0;
}

bool shapes_touch(const Shape *a, const Shape *b)
{
    if (a->kind == HIT_CIRCLE)
        return shape_reaches(b, a->middle, a->radius);
    if (b->kind == HIT_CIRCLE)
        return shape_reaches(a, b->middle, b->radius);
    return (is_upright_box(a) && is_upright_box(b)) || share_a_sample(a, b);
}
