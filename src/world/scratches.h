/*
 * What fingers have rubbed off one sprite. Each cell of a coarse grid holds how far its middle is
 * from the nearest rubbed edge, so that a screen of any size can draw that edge smoothly.
 */
#pragma once

#include "world/figure.h"

#define SCRATCH_MAX_CELLS 65536
/* A cell holds SCRATCH_EDGE on the edge, less where it is rubbed, and this much more a cell out. */
#define SCRATCH_EDGE 128
#define SCRATCH_LEVELS_PER_CELL 64
#define SCRATCH_UNTOUCHED 255

typedef struct {
    uint64_t serial; /* changes whenever the cells do */
    const Sprite *sprite;
    Box outline; /* the sprite about its anchor, which the cells divide evenly */
    int columns, rows;
    int solid_count, gone_count; /* cells where the sprite can be touched, and those rubbed off */
    uint8_t cells[SCRATCH_MAX_CELLS];
    bool solid[SCRATCH_MAX_CELLS];
} Scratches;

/* Starts with nothing rubbed off `shape`, with cells fine enough for strokes of that radius. */
void scratches_init(Scratches *scratches, const Sprite *sprite, const Shape *shape, float radius);

/* A stroke, from the sprite's top left corner in its own pixels. Returns whether it took any. */
bool scratches_rub(Scratches *scratches, Point from, Point to, float radius);
