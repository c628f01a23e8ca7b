#include "world/figure.h"

Extent figure_size(const Figure *figure)
{
    const Sprite *const sprite = figure->state->sprite;
    if (!sprite)
        return figure->state->parts_size;
    if (figure->is_live_box)
        return figure->box_size;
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
