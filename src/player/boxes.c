#include "player/boxes.h"

#include <string.h>

/* Compared as bytes; it has no padding. */
typedef struct {
    BoxStyle style;
    Size size;
    float scale;
    Rotation rotation;
} Looks;

typedef struct {
    Looks looks;
    Image *image;
    bool wanted;
} PaintedBox;

struct Boxes {
    GHashTable *painted;
};

static guint hash_looks(const void *key)
{
    const Looks *looks = key;
    return looks->style.color * 31 + (guint)looks->size.width * 16411 + (guint)looks->size.height;
}

static gboolean equal_looks(const void *a, const void *b)
{
    const uint8_t *bytes = a;
    return memcmp(bytes, b, sizeof(Looks)) == 0;
}

static void painted_box_free(void *box)
{
    image_unref(((PaintedBox *)box)->image);
    g_free(box);
}

Boxes *boxes_new(void)
{
    Boxes *boxes = g_new(Boxes, 1);
    boxes->painted = g_hash_table_new_full(hash_looks, equal_looks, painted_box_free, NULL);
    return boxes;
}

void boxes_free(Boxes *boxes)
{
    if (!boxes)
        return;
    g_hash_table_unref(boxes->painted);
    g_free(boxes);
}

static gboolean take_if_unwanted(void *key, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *data)
{
    PaintedBox *box = key;
    const bool unwanted = !box->wanted;
    box->wanted = false;
    return unwanted;
}

void boxes_begin_frame(Boxes *boxes)
{
    g_hash_table_foreach_remove(boxes->painted, take_if_unwanted, NULL);
}

Image *boxes_image(Boxes *boxes, const BoxStyle *style, Size size, float scale, Rotation rotation)
{
    PaintedBox wanted = {.looks = {*style, size, scale, rotation}};
    PaintedBox *box = g_hash_table_lookup(boxes->painted, &wanted);
    if (!box) {
        wanted.image = image_bake(box_paint(style, size, scale), rotation);
        box = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(boxes->painted, box);
    }
    box->wanted = true;
    return box->image;
}
