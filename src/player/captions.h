/*
 * Paints live texts within the frame, from glyphs that the helper has typeset. A large one is in
 * tiles, so that only those in which something changed are painted and drawn again.
 */
#pragma once

#include "art/text.h"
#include "render/image.h"

#define CAPTION_TILE ((Size){256, 64})

typedef struct Captions Captions;

/* What one text looks like while it says one thing. */
typedef struct {
    Captions *owner;
    Size size;
    Image *whole; /* it has this or tiles, or both, as it was asked for */
    Image **tiles;
    uint64_t *hashes; /* of what each tile shows */
    int columns, rows;
    size_t bytes;
} Caption;

Captions *captions_new(ArtScale scale, Rotation rotation, size_t max_glyph_bytes);
/* After every caption. */
void captions_free(Captions *captions);
/* Its painter, for the thread that plays. */
ArtPainter *captions_painter(Captions *captions);
/* Has the helper load a font, and keeps its glyphs, ahead of the first frame. */
void captions_warm(Captions *captions, const TextStyle *style, const char *text);
void captions_forget_fonts(Captions *captions);
/* Of the glyphs and layouts that are kept. */
size_t captions_bytes(const Captions *captions);

/* With `may_rest`, the helper is ended if texts have been changing for a while without it. */
void captions_end_frame(Captions *captions, bool may_rest);
/* False while this text would have to wait for the helper to start, which it then does. */
bool captions_are_ready_for(Captions *captions, const TextStyle *style, const char *text);

Caption *caption_new(Captions *captions);
void caption_free(Caption *caption);
/*
 * Readies it to be drawn once in this frame, and says whether as tiles, which only one that
 * `may_tile` is. Returns false if it cannot be typeset.
 */
bool caption_prepare(Caption *caption, const TextStyle *style, const char *text, bool may_tile,
                     bool *tiled);
