/*
 * Three coordinate spaces meet here. The *stage* is what a show is written in. The *screen* is the
 * glass as a visitor sees it, upright, in real pixels. The *panel* is the same pixels in the order
 * that the hardware scans them.
 */
#pragma once

#include "base/geometry.h"

/* How far the picture is turned clockwise: at 90, the screen's top left is the panel's top right.
 */
typedef enum {
    ROTATION_0,
    ROTATION_90,
    ROTATION_180,
    ROTATION_270,
} Rotation;

typedef struct {
    Size size;
    Rotation rotation;
} Panel;

static inline Size size_turn(Size size, Rotation rotation)
{
    return rotation % 2 ? (Size){size.height, size.width} : size;
}

static inline Size panel_screen_size(Panel panel)
{
    return size_turn(panel.size, panel.rotation);
}

static inline bool panel_equal(Panel a, Panel b)
{
    return a.size.width == b.size.width && a.size.height == b.size.height &&
           a.rotation == b.rotation;
}

/* `point` is in fractions of the panel's width and height, as a touch device reports it. */
static inline Point panel_fraction_to_screen(Panel panel, Point point)
{
    const Point turned[] = {
        point, {point.y, 1 - point.x}, {1 - point.x, 1 - point.y}, {1 - point.y, point.x}};
    const Size screen = panel_screen_size(panel);
    return (Point){turned[panel.rotation].x * (float)screen.width,
                   turned[panel.rotation].y * (float)screen.height};
}
