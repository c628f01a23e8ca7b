/* The images of the boxes on show. Each is painted when it first appears or changes. */
#pragma once

#include "art/box.h"
#include "render/image.h"

typedef struct Boxes Boxes;

Boxes *boxes_new(void);
void boxes_free(Boxes *boxes);

/* Drops those that the frame before did not ask for. */
void boxes_begin_frame(Boxes *boxes);
/* `size` is in screen pixels. The image lasts through this frame and the next. */
Image *boxes_image(Boxes *boxes, const BoxStyle *style, Size size, float scale, Rotation rotation);
