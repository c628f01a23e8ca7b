#pragma once

#include <cairo.h>

#include "art/picture.h"
#include "base/color.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cairo_t, cairo_destroy)

/* A Cairo context that draws on `picture`, which must outlive it. */
static inline cairo_t *canvas_new(Picture *picture)
{
    cairo_surface_t *surface =
        cairo_image_surface_create_for_data((uint8_t *)picture->pixels, CAIRO_FORMAT_ARGB32,
                                            picture->width, picture->height, picture->width * 4);
    cairo_t *canvas = cairo_create(surface);
    cairo_surface_destroy(surface);
    return canvas;
}

static inline void canvas_set_color(cairo_t *canvas, Color color)
{
    cairo_set_source_rgba(canvas, (color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0,
                          (color & 0xff) / 255.0, (color >> 24) / 255.0);
}
