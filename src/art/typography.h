/* What Pango cannot tell from a text alone: where not to break it, and its Han letter forms. */
#pragma once

#include <pango/pango.h>
#include <stdbool.h>

/* `family` is the font's, which may name the forms, as "Noto Sans CJK JP" does. */
PangoAttrList *typography_attributes(const char *text, const char *family);

/* Whether a line of `layout` ends inside a word or a price. */
bool typography_splits_word(PangoLayout *layout);
