/* Draws laid-out text a glyph at a time, on whole screen pixels, so that outlines can be reused. */
#pragma once

#include <pango/pangocairo.h>

#include "art/painter.h"
#include "art/picture.h"
#include "base/color.h"

/* Stroking a glyph costs twenty times as much as copying it, so strokes are kept. */
typedef struct Glyphs Glyphs;

Glyphs *glyphs_new(ArtScale scale);
void glyphs_free(Glyphs *glyphs);

typedef struct {
    Point origin; /* the place in the layout of the picture's top left corner */
    float zoom;   /* stage pixels to one of the layout's */
    Color color, outline;
    float outline_width; /* 0 for none */
} GlyphPaint;

void glyphs_draw(Glyphs *glyphs, PangoLayout *layout, const GlyphPaint *paint, Picture *picture);
