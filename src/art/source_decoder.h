/* Turns a source into whole frames, keeping the last so that the next is cheap. */
#pragma once

#include "art/source.h"

typedef struct SourceDecoder SourceDecoder;

SourceDecoder *source_decoder_new(Source *source);
void source_decoder_free(SourceDecoder *decoder);
const Source *source_decoder_source(const SourceDecoder *decoder);

/*
 * Borrowed until the next call. It may be smaller than the source, but is never less than
 * `enough` unless the source is. Not for SVG.
 */
const Picture *source_decoder_frame(SourceDecoder *decoder, int frame, Size enough, GError **error);
/* Hands over the frame that source_decoder_frame just gave. */
Picture *source_decoder_take_frame(SourceDecoder *decoder);

/* As svg_paint. */
Picture *source_decoder_paint_svg(SourceDecoder *decoder, Rect area, Size size, GError **error);
