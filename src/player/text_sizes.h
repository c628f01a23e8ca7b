/* Measures live texts for formulas that read `width` or `height`: the same on every screen. */
#pragma once

#include "show/show.h"

typedef struct TextSizes TextSizes;

TextSizes *text_sizes_new(void);
void text_sizes_free(TextSizes *sizes);

/* In stage pixels. Recent answers are remembered, so the sprite must outlive `sizes`. */
Extent text_sizes_measure(TextSizes *sizes, const Sprite *sprite, const char *text);
