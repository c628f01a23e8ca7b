#include <cairo.h>

#include "peer.h"

static cairo_surface_t *wrap(const Raster *raster, bool opaque)
{
    return cairo_image_surface_create_for_data((unsigned char *)raster->pixels,
                                               opaque ? CAIRO_FORMAT_RGB24 : CAIRO_FORMAT_ARGB32,
                                               raster->width, raster->height, raster->stride * 4);
}

static void *open_canvas(const Raster *shadow)
{
    cairo_surface_t *surface = wrap(shadow, true);
    cairo_t *cairo = cairo_create(surface);
    cairo_surface_destroy(surface);
    return cairo;
}

static void close_canvas(void *canvas)
{
    cairo_destroy(canvas);
}

static void *load_sprite(G_GNUC_UNUSED void *canvas, const Raster *raster, bool warped)
{
    cairo_surface_t *surface = wrap(raster, !raster->masks && !warped);
    cairo_pattern_t *pattern = cairo_pattern_create_for_surface(surface);
    cairo_pattern_set_filter(pattern, warped ? CAIRO_FILTER_BILINEAR : CAIRO_FILTER_NEAREST);
    cairo_surface_destroy(surface);
    return pattern;
}

static void free_sprite(void *sprite)
{
    cairo_pattern_destroy(sprite);
}

static void draw(void *canvas, const PeerItem *items, int count)
{
    cairo_t *cairo = canvas;
    cairo_surface_mark_dirty(cairo_get_target(cairo));
    for (const PeerItem *item = items; item < items + count; item++) {
        const PeerMatrix m = item->matrix;
        cairo_pattern_set_matrix(
            item->sprite, item->warped ? &(cairo_matrix_t){m.xx, m.yx, m.xy, m.yy, m.x0, m.y0}
                                       : &(cairo_matrix_t){1, 0, 0, 1, -item->x, -item->y});
        cairo_set_source(cairo, item->sprite);
        if (item->opacity == 0xff)
            cairo_paint(cairo);
        else
            cairo_paint_with_alpha(cairo, item->opacity / 255.0);
    }
    cairo_surface_flush(cairo_get_target(cairo));
}

const Peer peer_cairo = {"Cairo", open_canvas, close_canvas, load_sprite, free_sprite, draw};
