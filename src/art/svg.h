/* SVG is drawn straight at the size that is wanted, never scaled as pixels. */
#pragma once

#include "art/source.h"

/* Parsed markup. One thread uses it at a time. */
typedef struct Svg Svg;

/* It can refer to files in its own folder and its show's, and to nothing else. */
Svg *svg_new(const Source *source, GError **error);
void svg_free(Svg *svg);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Svg, svg_free)

/* Draws `area`, in the source's pixels, to fill a picture of `size`. */
Picture *svg_paint(const Svg *svg, Rect area, Size size, GError **error);
