/* The syntax of CSS, and its selectors. */
#pragma once

#include "art/svg/document.h"

/* The first of `stops` outside quotes and brackets, or the end. */
const char *css_find(const char *text, const char *stops);
/* The parts between each of `stops`, without blanks at their ends or empty ones. */
char **css_split(const char *text, const char *stops);
/* Removes the quotes round a value, in place. */
char *css_unquote(char *value);
void css_blank_comments(char *text);

/* One selector, with no commas. Those that depend on a pointer, and rare ones, match nothing. */
bool css_matches(const SvgDocument *document, const char *selector, xmlNode *element);
/* Higher wins. */
int css_specificity(const char *selector);
/* A class that any element that it matches must have; else "". */
char *css_required_class(const char *selector);
