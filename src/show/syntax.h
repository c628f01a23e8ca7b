/*
 * Stands in front of libconfig, which says only "syntax error", drops the rest of a file after an
 * unclosed comment, wraps large numbers, exits on some @includes and takes quadratic time over a
 * large group. This names each mistake, and hands on a text that every version reads alike.
 */
#pragma once

#include <stdbool.h>

#include "show/problems.h"

/* A large group is cut into subgroups whose names start with this. They stand for their members. */
#define SYNTAX_SUBGROUP_PREFIX "*-*"

/*
 * Returns the text for libconfig, or NULL after adding one problem. Appends to `lines` the line of
 * each value as an int, in written order, as libconfig's own are sometimes late.
 */
char *syntax_screen(const char *file, const char *text, GArray *lines, Problems *problems);
