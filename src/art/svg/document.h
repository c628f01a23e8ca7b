/*
 * An SVG as a tree, while it is rewritten into what every version of librsvg draws as a browser
 * would. What cannot be is noted as a flaw.
 */
#pragma once

#include <libxml/tree.h>

#include "art/fonts.h"
#include "art/source.h"

typedef struct {
    const Source *source;
    Source *probed; /* the same, if its flaws and links are wanted; NULL if it is to be drawn */
    Fonts **fonts;  /* see svg_fonts */
    xmlDoc *tree;
    bool changed;
    GError *error;
    GHashTable *by_id;
    GStringChunk *strings;
    GPtrArray *styles; /* owns what elements hold in `_private` */
    GHashTable *seen;  /* links and font families that have been dealt with */
} SvgDocument;

typedef enum {
    SVG_ACROSS,
    SVG_DOWN
} SvgAxis;

#define SVG_BLANKS " \t\r\n"
#define SVG_FLAW(document, ...)                                                                    \
    ((document)->probed ? source_add_flaw((document)->probed, __VA_ARGS__) : (void)0)

/* Made when first wanted. */
Fonts *svg_fonts(SvgDocument *document);

bool svg_is(const xmlNode *node, const char *name);
/* The element after this one in the order of the file, within `top`. */
xmlNode *svg_next(xmlNode *element, const xmlNode *top);
/* In any namespace; NULL if absent. It lasts until it is set. */
const char *svg_attribute(const SvgDocument *document, const xmlNode *element, const char *name);
/* A NULL value removes it. */
void svg_set_attribute(SvgDocument *document, xmlNode *element, const char *name,
                       const char *value);
xmlNode *svg_new_element(SvgDocument *document, const char *name);
/* The element of this file that its href names; else NULL. */
xmlNode *svg_target(const SvgDocument *document, const xmlNode *element);
/* Its words without any blanks. */
char *svg_letters(const xmlNode *element);

/* Appends numbers, whatever the locale, each after a space. */
void svg_append_numbers(GString *text, int count, const double *numbers);
#define SVG_APPEND(text, ...)                                                                      \
    svg_append_numbers(text, G_N_ELEMENTS(((double[]){__VA_ARGS__})), (double[]){__VA_ARGS__})
/* Steps over separators and one number, if there is one. */
bool svg_read_number(const char **text, double *number);
/* A length in user units. `whole` is 100%. */
double svg_length(const char *text, double em, double whole);
/* The side of the viewport that holds the element. */
double svg_viewport_side(const SvgDocument *document, const xmlNode *element, SvgAxis axis);
