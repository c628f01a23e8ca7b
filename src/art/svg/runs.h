/* A <text> cut into runs of letters, each with one style and no jump inside it, and shaped. */
#pragma once

#include "art/svg/document.h"

/* Layouts are made at this size, and scaled. */
#define SVG_LAYOUT_SIZE 256.0

typedef struct {
    xmlNode *element; /* that holds the letters */
    xmlNode *path;    /* the <textPath> that it is in; or NULL */
    GString *letters;
    double x, y; /* NAN where it follows on */
    double dx, dy, degrees;
    PangoLayout *layout;
    double scale; /* user units to a pixel of the layout */
    double letter_spacing, word_spacing;
    double drop; /* of the letters' own baseline below the line that they are placed on */
} SvgRun;

/* An array of SvgRun. */
GArray *svg_runs_read(SvgDocument *document, xmlNode *text);
