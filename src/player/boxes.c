#include "player/boxes.h"

#include <string.h>

#define PIECE_LENGTH 128
/* Past this many in a frame boxes stay whole, which leaves the draw list room for all else. */
#define MAX_PIECES 2048

/* Compared as bytes; it has no padding. */
typedef struct {
    BoxLooks box;
    Rect part;
} Looks;

typedef struct {
    Looks looks;
    Image *image;
    bool wanted;
} PaintedBox;

struct Boxes {
    GHashTable *painted;
    int piece_count; /* in this frame */
};

static guint hash_looks(const void *key)
{
    const Looks *looks = key;
    return looks->box.style.color * 31 + (guint)looks->part.width * 16411 +
           (guint)looks->part.height;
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
    Boxes *boxes = g_new0(Boxes, 1);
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
    boxes->piece_count = 0;
}

static Image *image_of_part(Boxes *boxes, const BoxLooks *looks, Rect part)
{
    PaintedBox wanted = {.looks = {*looks, part}};
    PaintedBox *box = g_hash_table_lookup(boxes->painted, &wanted);
    if (!box) {
        wanted.image = image_bake(box_paint_part(&looks->style, looks->size, looks->scale, part),
                                  looks->rotation);
        box = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(boxes->painted, box);
    }
    box->wanted = true;
    return box->image;
}

Image *boxes_image(Boxes *boxes, const BoxLooks *looks)
{
    return image_of_part(boxes, looks, (Rect){0, 0, looks->size.width, looks->size.height});
}

/* A piece along one side, as part of the shortest box that has it. */
typedef struct {
    int start, length, box_length;
} Cut;

/* The two ends, with as many whole pieces between them as fit. */
static int count_cuts(int length, int margin)
{
    const int between = (length - 2 * (margin + 1)) / PIECE_LENGTH;
    return between > 0 ? between + 2 : 1;
}

/* The first takes what is left over, so it alone depends on the length. */
static Cut find_cut(int length, int margin, int index)
{
    const int count = count_cuts(length, margin), end = margin + 1;
    if (count == 1)
        return (Cut){0, length, length};
    if (index == count - 1)
        return (Cut){end, end, 2 * end};
    if (index > 0)
        return (Cut){end, PIECE_LENGTH, PIECE_LENGTH + 2 * end};
    const int first = length - end - (count - 2) * PIECE_LENGTH;
    return (Cut){0, first, first + end};
}

void boxes_add(Boxes *boxes, DrawList *list, const BoxLooks *looks, DrawItem item)
{
    const Size size = looks->size;
    const int margin = box_margin(&looks->style, size, looks->scale);
    const int columns = count_cuts(size.width, margin), rows = count_cuts(size.height, margin);
    if (item.angle != 0 || item.scale != 1 || item.mirrored || columns * rows == 1 ||
        boxes->piece_count + columns * rows > MAX_PIECES) {
        item.image = boxes_image(boxes, looks);
        draw_list_add(list, item);
        return;
    }

    boxes->piece_count += columns * rows;
    const Point corner = point_subtract(item.at, item.pivot);
    item.pivot = (Point){0, 0};
    item.at.y = floorf(corner.y + 0.5F);
    for (int row = 0; row < rows; row++) {
        const Cut down = find_cut(size.height, margin, row);
        item.at.x = floorf(corner.x + 0.5F);
        for (int column = 0; column < columns; column++) {
            const Cut across = find_cut(size.width, margin, column);
            BoxLooks shortest = *looks;
            shortest.size = (Size){across.box_length, down.box_length};
            item.image = image_of_part(
                boxes, &shortest, (Rect){across.start, down.start, across.length, down.length});
            draw_list_add(list, item);
            item.at.x += (float)across.length;
        }
        item.at.y += (float)down.length;
    }
}
