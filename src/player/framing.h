/* Where the stage lies on the screen. */
#pragma once

#include "show/show.h"

typedef struct {
    Rect stage;   /* in screen pixels; larger than the screen for `cover` */
    Rect visible; /* the part of that which is on the screen */
    Point scale;
} Framing;

Framing framing_new(const StageSettings *stage, Size screen);

/* The nearest, however far off the screen `position` is. */
int framing_whole_pixel(double position);

/* The screen pixels that show a box of the stage. */
Rect framing_clip(const Framing *framing, Box box);

static inline Point framing_to_stage(const Framing *framing, Point screen)
{
    return (Point){(screen.x - (float)framing->stage.x) / framing->scale.x,
                   (screen.y - (float)framing->stage.y) / framing->scale.y};
}

static inline Point framing_to_screen(const Framing *framing, Point stage)
{
    return (Point){stage.x * framing->scale.x + (float)framing->stage.x,
                   stage.y * framing->scale.y + (float)framing->stage.y};
}
