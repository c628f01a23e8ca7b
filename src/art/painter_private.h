/* What a painter offers to the code that runs in the helper. */
#pragma once

#include "art/fonts.h"
#include "art/glyphs.h"
#include "art/painter.h"

/* Fonts are first looked for here, so a show without text never pays. */
Fonts *art_painter_fonts(ArtPainter *painter);
Glyphs *art_painter_glyphs(ArtPainter *painter);
