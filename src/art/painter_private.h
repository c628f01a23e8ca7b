/* What a painter offers to the code that runs in the helper. */
#pragma once

#include "art/glyphs.h"
#include "art/painter.h"

/* Lays out in stage pixels. Fonts are first looked for here, so a show without text never pays. */
PangoContext *art_painter_fonts(ArtPainter *painter);
Glyphs *art_painter_glyphs(ArtPainter *painter);
