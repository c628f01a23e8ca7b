/* The pictures and fonts that an SVG holds, or names in its own folder or its show's. */
#pragma once

#include "art/svg/document.h"

/* For an <image>, <feImage> or <use>. */
void svg_links_mend(SvgDocument *document, xmlNode *element);
/* Makes an <image> show `picture`. */
void svg_links_set_picture(SvgDocument *document, xmlNode *image, const Picture *picture);
/* From the values of a @font-face, each "" if absent. */
void svg_links_add_font(SvgDocument *document, const char *family, const char *sources,
                        const char *weight, const char *style);
