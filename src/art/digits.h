/* In most fonts one digit can take another's place, and nothing else in the text moves. */
#pragma once

#include <pango/pango.h>

#include "art/typeset.h"

/* 0 if the font lacks it. */
PangoGlyph digits_glyph(PangoFont *font, char digit);
/* The byte of the layout's `text` at which this glyph of a run is a plain digit; or -1. */
int digits_find(const PangoGlyphItem *run, int glyph, const char *text);
/* Grows `ink` to what it could be with any other digits, so that a changing number stands still. */
void digits_widen_ink(PangoLayout *layout, PangoRectangle *ink);
/*
 * Whether that holds for all of a layout's digits, which is found by shaping every pair of them in
 * each number. `verdicts` is a table by strings from g_malloc, in which it keeps what it has found.
 */
bool digits_are_interchangeable(PangoLayout *layout, GHashTable *verdicts);
/*
 * For where it does not hold. Appends a DigitShift for each glyph of one line whose advance may
 * depend on a digit, with `first_glyph` counting the line's glyphs from the left. Returns false if
 * more than that depends on them.
 */
bool digits_find_shifts(PangoLayout *layout, GArray *shifts);
