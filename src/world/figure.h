/* How an object looks at one moment, and the shape that it covers. */
#pragma once

#include "world/shape.h"

typedef struct {
    uint64_t id;
    const State *state;
    Point at; /* the anchor, in its layer's pixels */
    float angle, scale, alpha;
    Color tint;
    int frame;
    uint16_t slot; /* where the world keeps the object, for as long as the id there matches */
    bool mirrored : 1, draggable : 1;
    bool departs : 1;   /* its row has gone, and it is fading out */
    bool scratched : 1; /* some of its sprite has been rubbed off */
    bool is_live_box : 1;
    Extent box_size; /* these only for a live box */
    Color box_color, box_outline;
} Figure;

/* Whether it takes part in the tap rule. */
static inline bool figure_takes_fingers(const Figure *figure)
{
    return (figure->state->on_tap.count || figure->draggable ||
            figure->state->scratch_radius > 0) &&
           !figure->departs;
}

/* Its sprite, or that of its first part. Scratches last for as long as this is the same. */
static inline const Sprite *state_first_sprite(const State *state)
{
    return state->parts ? state->parts[0].sprite : state->sprite;
}

/* The size of the frame that it shows. Live text may since have been drawn at another. */
Extent figure_size(const Figure *figure);

/* The figure's `hit` shape, moved by `offset`. */
Shape shape_of(const Figure *figure, Extent size, Point offset);

/* Whether a finger at `at` is on the figure, which has that shape. */
static inline bool figure_is_under(const Figure *figure, const Shape *shape, Point at)
{
    /* Unless it has a shape of its own, an object of parts is hit where one of them is. */
    return !(figure->state->parts && figure->state->hit.shape == HIT_PIXELS) &&
           shape_reaches(shape, at, 0);
}
