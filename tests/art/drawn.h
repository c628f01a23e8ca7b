/* Draws one sprite through the real program, on a white stage of 200×100. In sprites, ` is ". */
#pragma once

#include "art_support.h"

/* These strings and pictures live until the test program ends. */

/* The show is show/show.conf in the scratch folder. */
const Picture *drawn(const char *sprite);
/* What `diorama check` says against it; "" if it passes. */
const char *complaint(const char *sprite);

/* The box round all that is not white. */
Rect drawn_bounds(const Picture *picture);
bool drawn_alike(const Picture *a, const Picture *b);

#define assert_color(picture, x, y, rgb, tolerance)                                                \
    assert_in_range(art_difference(picture_at(picture, x, y), &(uint32_t){0xff000000 | (rgb)}, 1), \
                    0, tolerance)

GBytes *bytes_of_file(const char *path);
const char *scratch_save(const char *name, GBytes *bytes);
