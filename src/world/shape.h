/* What an object covers, for taps and contacts. */
#pragma once

#include "show/actor.h"

typedef struct {
    HitShape kind;
    Point at, turn; /* `turn` is a unit vector */
    Point middle;
    float scale;
    bool mirrored;
    Box outline; /* the sprite about its anchor, before mirroring, scaling and turning */
    const Mask *mask;
    float radius;
} Shape;

/* What the sprite covers, whatever its `hit` shape. */
Box shape_sprite_bounds(const Shape *shape);
Box shape_bounds(const Shape *shape);

/* Whether `point` is in the shape or within `reach` of it. */
bool shape_reaches(const Shape *shape, Point point, float reach);
/* For shapes whose bounds overlap. */
bool shapes_touch(const Shape *a, const Shape *b);
