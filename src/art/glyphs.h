/* Puts the glyphs of laid-out text on whole screen pixels, so that their images can be reused. */
#pragma once

#include <pango/pangocairo.h>

#include "art/painter.h"
#include "art/typeset.h"

/* Stroking a glyph costs twenty times as much as copying it, so images are kept. */
typedef struct Glyphs Glyphs;

Glyphs *glyphs_new(ArtScale scale);
void glyphs_free(Glyphs *glyphs);

typedef struct {
    Point origin;        /* the place in the layout of the picture's top left corner */
    float zoom;          /* stage pixels to one of the layout's */
    float outline_width; /* 0 for none */
} GlyphPaint;

/*
 * Gives `head` its glyphs, whose images last until the next call. It keeps its `any_digits` only if
 * that can be. For g_free.
 */
Typeset *glyphs_typeset(Glyphs *glyphs, PangoLayout *layout, const GlyphPaint *paint,
                        const Typeset *head);
