/* Shaped text in any script. Strings are plain UTF-8, never markup. Sizes are stage pixels. */
#pragma once

#include "art/painter.h"
#include "art/typeset.h"
#include "base/color.h"
#include "base/limits.h"

typedef enum {
    TEXT_ALIGN_CENTER,
    TEXT_ALIGN_LEFT,
    TEXT_ALIGN_RIGHT,
    TEXT_ALIGN_START, /* the side on which its script starts */
} TextAlign;

typedef enum {
    TEXT_VALIGN_MIDDLE,
    TEXT_VALIGN_TOP,
    TEXT_VALIGN_BOTTOM,
} TextValign;

typedef struct {
    const char *font;        /* a family, a style and a size, as Pango writes them */
    const char *font_file;   /* takes the place of the family; or NULL */
    const char *font_folder; /* holds the show's own fonts; or NULL */
    Color color;
    Color background;    /* of a rounded plate behind the words; COLOR_CLEAR for none */
    Color outline;       /* COLOR_CLEAR for none */
    float outline_width; /* 0: in proportion to the font */
    TextAlign align;
    float width; /* wraps at this; 0 for no wrapping */
    Extent box;  /* the picture's size, in which the words wrap and shrink; 0 for none */
    TextValign valign;
} TextStyle;

/* Shrinks the size of a text's picture, if it must. */
static inline Extent text_within_limits(Extent size)
{
    /* With a row to spare for rounding. */
    const float max_pixels = (16 << 20) - LIMIT_PICTURE_SIDE;
    const float factor = fminf(fminf(1, LIMIT_PICTURE_SIDE / fmaxf(size.width, size.height)),
                               sqrtf(max_pixels / (size.width * size.height)));
    return (Extent){size.width * factor, size.height * factor};
}

/* Never fails: an empty string gives one clear pixel, and a vast one is shrunk to the limits. */
Picture *text_paint(const TextStyle *style, const char *string, ArtPainter *painter);

typedef struct {
    int likely_steps; /* the `shrink_steps` of a text much like it, which saves a search; or 0 */
    bool any_digits;  /* it is to serve for other digits too, if it can */
    bool with_images; /* the helper is to send the glyphs' images as well as their keys */
} TypesetOrder;

/* What text_paint paints, for g_free. Its images last until the painter is next used. */
Typeset *text_typeset(const TextStyle *style, const char *string, TypesetOrder order,
                      ArtPainter *painter);

/* The size that text_paint would give if it had no limits, in stage pixels. */
Extent text_measure(const TextStyle *style, const char *string, ArtPainter *painter);

/* Why its font is not the one that would be drawn, and the cure; else NULL. */
char *text_font_flaw(const TextStyle *style, ArtPainter *painter);
/* The characters that no font has, each once; NULL if there are none. */
char *text_missing_characters(const TextStyle *style, const char *string, ArtPainter *painter);
