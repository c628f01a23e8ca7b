/*
 * A text as glyph images in their places. Only making one takes the libraries for text: any part of
 * it can be painted without them. Sizes are screen pixels.
 */
#pragma once

#include "art/picture.h"
#include "base/color.h"

/* Each row of coverage ends in this many clear pixels, so that it can be read in whole vectors. */
#define GLYPH_ROW_PADDING 7

typedef struct {
    uint64_t key; /* equal for two that look alike, whichever process drew them */
    Rect ink;     /* from the glyph's origin, outline included */
    bool colored;
    /* If colored, pixels. Else 16 bits for each: the outline's coverage, and above it the fill's.
     */
    _Alignas(uint64_t) uint8_t data[];
} GlyphImage;

static inline size_t glyph_image_bytes(const GlyphImage *image)
{
    const size_t row = image->colored ? sizeof(uint32_t) * image->ink.width
                                      : sizeof(uint16_t) * (image->ink.width + GLYPH_ROW_PADDING);
    return sizeof *image + (row * image->ink.height + 7) / 8 * 8;
}

typedef struct {
    union {
        GlyphImage *image;
        uint64_t key; /* on the way from the helper */
    };
    int x, y;
    /* Unless `digit` is 0, it belongs only to a text that has that character at this byte. */
    uint16_t digit_at;
    char digit;
    int pen; /* what `x` is rounded from, in TYPESET_UNITS */
} PlacedGlyph;

#define TYPESET_UNITS 1024 /* to a stage pixel */
#define NO_DIGIT UINT16_MAX

/* Where digits differ in width or are kerned: how far two neighbours move all that follows. */
typedef struct {
    int first_glyph;
    uint16_t left_at, right_at; /* bytes of the text; or NO_DIGIT, which counts as a 0 */
    int units[10][10];
} DigitShift;

typedef struct {
    Size size;
    Color color, outline, plate;
    float plate_radius;
    int shrink_steps; /* by which it was made to fit */
    bool any_digits;  /* it serves for every text that differs only in its digits */
    /* With shifts it is one line, which typeset_shift must first set for the digits in hand. */
    int shift_count, line_units;
    float margin, scale; /* on each side in stage pixels; screen pixels to one of those */
    int glyph_count;
    PlacedGlyph glyphs[]; /* and then the shifts */
} Typeset;

static inline size_t typeset_bytes(const Typeset *typeset)
{
    return sizeof *typeset + typeset->glyph_count * sizeof *typeset->glyphs +
           typeset->shift_count * sizeof(DigitShift);
}

static inline const DigitShift *typeset_shifts(const Typeset *typeset)
{
    return (const void *)(typeset->glyphs + typeset->glyph_count);
}

/* A copy with no shifts that serves for just this text. For g_free. */
Typeset *typeset_shift(const Typeset *typeset, const char *text);

static inline int digit_value(const char *text, int at)
{
    return at != NO_DIGIT && g_ascii_isdigit(text[at]) ? text[at] - '0' : 0;
}

static inline bool glyph_is_in(const PlacedGlyph *glyph, const char *text)
{
    return !glyph->digit || text[glyph->digit_at] == glyph->digit;
}

static inline Rect glyph_bounds(const PlacedGlyph *glyph)
{
    const Rect ink = glyph->image->ink;
    return (Rect){glyph->x + ink.x, glyph->y + ink.y, ink.width, ink.height};
}

/* A pixel is the same whichever `part` it is painted in. */
Picture *typeset_paint(const Typeset *typeset, const char *text, Rect part);
