/* Transforms, and places along a path. */
#pragma once

#include <cairo.h>
#include <glib.h>
#include <stdbool.h>

/* From a transform as an attribute or in CSS, which may be NULL. `whole` is 100% each way. */
cairo_matrix_t svg_transform_parse(const char *text, const double whole[2]);
#define SVG_NO_PERCENTAGES ((const double[2]){0})
/* In a form that suits both. */
char *svg_transform_spell(const cairo_matrix_t *matrix);

/* A corner of a path that has been made of short straight lines. */
typedef struct {
    double x, y;
    double distance; /* along the path */
} SvgCorner;

/* The SvgCorners of a path's `d`, as far as it makes sense. */
GArray *svg_path_flatten(const char *data, const cairo_matrix_t *transform);
double svg_path_length(const GArray *corners);
/* Gives the axes that stand on the path at `distance`; false if that is off its ends. */
bool svg_path_place(const GArray *corners, double distance, cairo_matrix_t *axes);
