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

/* From the sprite's top left corner, in its own unscaled pixels. */
Point shape_to_sprite(const Shape *shape, Point point);

/* Whether `point` is in the shape or within `reach` of it. */
bool shape_reaches(const Shape *shape, Point point, float reach);

/* A shape, measured once for the many tests of a step. */
typedef struct {
    Box bounds;
    /* About its middle: it covers all within the one, and nothing beyond the other. */
    float inner_radius, outer_radius;
    float sure_width; /* an overlap with it that holds a disc this wide holds a sample */
    Shape shape;
} Collider;

Collider collider_of(const Shape *shape);
/* For those whose bounds overlap. */
bool colliders_touch(const Collider *a, const Collider *b);
