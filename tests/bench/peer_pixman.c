#include <pixman.h>

#include "peer.h"

typedef struct {
    pixman_image_t *shadow;
    pixman_image_t *opacities[256];
} Canvas;

static pixman_image_t *wrap(const Raster *raster, bool opaque)
{
    return pixman_image_create_bits(opaque ? PIXMAN_x8r8g8b8 : PIXMAN_a8r8g8b8, raster->width,
                                    raster->height, raster->pixels, raster->stride * 4);
}

static void *open_canvas(const Raster *shadow)
{
    Canvas *canvas = g_new0(Canvas, 1);
    canvas->shadow = wrap(shadow, true);
    for (int i = 0; i < 255; i++)
        canvas->opacities[i] = pixman_image_create_solid_fill(&(pixman_color_t){.alpha = i * 257});
    return canvas;
}

static void close_canvas(void *data)
{
    Canvas *canvas = data;
    for (int i = 0; i < 255; i++)
        pixman_image_unref(canvas->opacities[i]);
    pixman_image_unref(canvas->shadow);
    g_free(canvas);
}

static void *load_sprite(G_GNUC_UNUSED void *canvas, const Raster *raster, bool warped)
{
    pixman_image_t *image = wrap(raster, !raster->masks && !warped);
    if (warped)
        pixman_image_set_filter(image, PIXMAN_FILTER_BILINEAR, NULL, 0);
    return image;
}

static void free_sprite(void *sprite)
{
    pixman_image_unref(sprite);
}

static void draw(void *data, const PeerItem *items, int count)
{
    const Canvas *canvas = data;
    for (const PeerItem *item = items; item < items + count; item++) {
        const Rect to = item->shown;
        if (item->warped) {
            const PeerMatrix m = item->matrix;
            const struct pixman_f_transform exact = {
                {{m.xx, m.xy, m.x0}, {m.yx, m.yy, m.y0}, {0, 0, 1}}};
            pixman_transform_t transform;
            pixman_transform_from_pixman_f_transform(&transform, &exact);
            pixman_image_set_transform(item->sprite, &transform);
        }
        pixman_image_composite32(PIXMAN_OP_OVER, item->sprite, canvas->opacities[item->opacity],
                                 canvas->shadow, to.x - item->x, to.y - item->y, 0, 0, to.x, to.y,
                                 to.width, to.height);
    }
}

const Peer peer_pixman = {"pixman", open_canvas, close_canvas, load_sprite, free_sprite, draw};
