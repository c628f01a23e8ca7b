/* How an object looks at one moment, and the shape that it covers. */
#pragma once

#include "show/actor.h"

typedef struct {
    uint64_t id;
    const State *state;
    Point at; /* the anchor, in its layer's pixels */
    float angle, scale, alpha;
    Color tint;
    int frame;
    uint16_t slot; /* where the world keeps the object, for as long as the id there matches */
    bool mirrored;
} Figure;

/* The size of the frame that it shows. Live text may since have been drawn at another. */
Extent figure_size(const Figure *figure);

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

/* The figure's `hit` shape, moved by `offset`. */
Shape shape_of(const Figure *figure, Extent size, Point offset);

/* What the sprite covers, whatever its `hit` shape. */
Box shape_sprite_bounds(const Shape *shape);
Box shape_bounds(const Shape *shape);

/* Whether `point` is in the shape or within `reach` of it. */
bool shape_reaches(const Shape *shape, Point point, float reach);
/* For shapes whose bounds overlap. */
bool shapes_touch(const Shape *a, const Shape *b);
