/* A plain panel. It needs no library, so one that changes is painted within the frame. */
#pragma once

#include "art/picture.h"
#include "base/color.h"
#include "base/geometry.h"

typedef struct {
    Color color;
    Color outline;       /* COLOR_CLEAR for none */
    float outline_width; /* inside the edge */
    float radius;        /* of the corners; more than half a side gives round ends */
} BoxStyle;

/* `scale` is the pixels to one of the style's units. */
Picture *box_paint_part(const BoxStyle *style, Size size, float scale, Rect part);
/* Further in from an edge than this, each row and column is like the one before. */
int box_margin(const BoxStyle *style, Size size, float scale);
