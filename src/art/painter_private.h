/* What a painter offers the rest of this folder. */
#pragma once

#include "art/glyphs.h"
#include "art/painter.h"
#include "art/source_decoder.h"

/* Kept until art_painter_trim. */
SourceDecoder *art_painter_decoder(ArtPainter *painter, Source *source);

/* Lays out in stage pixels. Fonts are first looked for here, so a show without text never pays. */
PangoContext *art_painter_fonts(ArtPainter *painter);
Glyphs *art_painter_glyphs(ArtPainter *painter);
