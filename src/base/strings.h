/* What every reader of people's text needs. */
#pragma once

#define BYTE_ORDER_MARK "\ufeff"

/* Past the byte order mark, if `text` begins with one. It drops `const` as strchr does. */
char *string_skip_mark(const char *text);
/* `text` without what a typist cannot see or does not mean: case, composition and outer spaces. */
char *string_fold(const char *text);
/* For sorting an array of strings by their bytes. */
int string_compare(const void *a, const void *b);
