/* The value of each property of each element, from attributes and style sheets. */
#pragma once

#include "art/svg/document.h"

/* Also takes in @font-face, and writes out each var() and light-dark(). Call it first. */
void svg_style_compute(SvgDocument *document);

/* These give NULL where it is not set. */
const char *svg_style_declared(const xmlNode *element, const char *property); /* in CSS */
const char *svg_style_own(const SvgDocument *document, const xmlNode *element,
                          const char *property);
const char *svg_style_inherited(const SvgDocument *document, const xmlNode *element,
                                const char *property);
double svg_style_font_size(const SvgDocument *document, const xmlNode *element);
/* Whether it is a colour of CSS level 4, such as oklch(), which librsvg does not know. */
bool svg_style_is_new_color(const char *value);

void svg_style_set(SvgDocument *document, xmlNode *element, const char *property,
                   const char *value);
/* Gives it another name, and keeps the style that its old name won it. */
void svg_style_rename(SvgDocument *document, xmlNode *element, const char *name);
