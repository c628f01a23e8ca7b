/* Turns a source into whole frames, keeping the last so that the next is cheap. */
#pragma once

#include "art/source.h"

typedef struct Decoder Decoder;

Decoder *decoder_new(Source *source);
void decoder_free(Decoder *decoder);

/*
 * Borrowed until the next call. It may be smaller than the source, but is never less than
 * `enough` unless the source is. Not for SVG.
 */
const Picture *decoder_frame(Decoder *decoder, int frame, Size enough, GError **error);
/* Hands over the frame that decoder_frame just gave. */
Picture *decoder_take_frame(Decoder *decoder);

/* As svg_paint. */
Picture *decoder_paint_svg(Decoder *decoder, Rect area, Size size, GError **error);
