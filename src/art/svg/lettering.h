#pragma once

#include "art/svg/document.h"

/*
 * Notes the fonts that a <text> lacks. If it needs what librsvg cannot do (a path, another
 * baseline, a place for each letter, a set length), turns it into a group of outlines.
 */
void svg_lettering_mend(SvgDocument *document, xmlNode *text);
