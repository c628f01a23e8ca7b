/* The images of the boxes on show. Each is painted when it first appears or changes. */
#pragma once

#include "art/box.h"
#include "render/draw_list.h"

typedef struct Boxes Boxes;

typedef struct {
    BoxStyle style;
    Size size; /* in screen pixels */
    float scale;
    Rotation rotation;
} BoxLooks;

Boxes *boxes_new(void);
void boxes_free(Boxes *boxes);

/* Drops those that the frame before did not ask for. */
void boxes_begin_frame(Boxes *boxes);
/* The image lasts through this frame and the next. */
Image *boxes_image(Boxes *boxes, const BoxLooks *looks);
/*
 * Adds `item` with that image. A large upright box is added as pieces instead, most of which stay
 * the same when its size changes.
 */
void boxes_add(Boxes *boxes, DrawList *list, const BoxLooks *looks, DrawItem item);
