/* Shaped text in any script. Strings are plain UTF-8, never markup. Sizes are stage pixels. */
#pragma once

#include "art/painter.h"
#include "art/picture.h"
#include "base/color.h"

typedef enum {
    TEXT_ALIGN_CENTER,
    TEXT_ALIGN_LEFT,
    TEXT_ALIGN_RIGHT,
} TextAlign;

typedef struct {
    const char *font; /* a Pango description */
    Color color;
    Color background;    /* of a rounded plate behind the words; COLOR_CLEAR for none */
    Color outline;       /* COLOR_CLEAR for none */
    float outline_width; /* 0: in proportion to the font */
    TextAlign align;
    float width; /* wraps at this; 0 for no wrapping */
} TextStyle;

/* Never fails: an empty string gives one clear pixel, and a vast one is cut off. */
Picture *text_paint(const TextStyle *style, const char *string, ArtPainter *painter);

/* The size that text_paint would give, in stage pixels. */
Extent text_measure(const TextStyle *style, const char *string, ArtPainter *painter);

/* The characters that no installed font has, each once; NULL if there are none. */
char *text_missing_characters(const TextStyle *style, const char *string, ArtPainter *painter);
