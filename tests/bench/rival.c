#include "rival.h"

#include <string.h>

#include "render/hash.h"
#include "render/image_private.h"
#include "render/kernels.h"

/* Dirty rectangles are merged on a grid of cells, a cache line wide. */
#define CELL_WIDTH 16
#define CELL_HEIGHT 4

typedef struct {
    uint64_t key;
    Image *image;
    void *sprite;
    const Peer *peer;
} Converted;

struct Rival {
    const Peer *peer;
    void *canvas;
    bool dirty_rectangles;
    Layout layout;
    Variants *no_variants;
    GHashTable *sprites; /* of Converted */
    GArray *items;       /* the moving ones */
    bool covered;        /* by opaque items, so that the backdrop need not be restored */
    Image *shadow, *backdrop;
    Size cells;
    uint8_t *drawn[3]; /* a byte a cell: in this frame and the two before */
    uint8_t *dirty;
};

static void converted_free(void *data)
{
    Converted *converted = data;
    converted->peer->free_sprite(converted->sprite);
    image_unref(converted->image);
    g_free(converted);
}

Rival *rival_new(const Peer *peer, Panel panel, bool dirty_rectangles)
{
    Rival *rival = g_new0(Rival, 1);
    rival->peer = peer;
    rival->dirty_rectangles = dirty_rectangles;
    layout_init(&rival->layout, panel);
    rival->no_variants = variants_new(0);
    rival->sprites = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, converted_free);
    rival->items = g_array_new(false, false, sizeof(PeerItem));
    rival->shadow = image_new((Rect){0, 0, panel.size.width, panel.size.height}, true);
    rival->canvas = peer->open(&rival->shadow->raster);
    rival->cells =
        (Size){divide_up(panel.size.width, CELL_WIDTH), divide_up(panel.size.height, CELL_HEIGHT)};
    const size_t cell_count = (size_t)rival->cells.width * rival->cells.height;
    for (int i = 0; i < 3; i++)
        rival->drawn[i] = memset(g_malloc(cell_count), 1, cell_count);
    rival->dirty = g_malloc(cell_count);
    return rival;
}

void rival_free(Rival *rival)
{
    g_hash_table_unref(rival->sprites);
    rival->peer->close(rival->canvas);
    g_array_unref(rival->items);
    layout_finish(&rival->layout);
    variants_free(rival->no_variants);
    image_unref(rival->shadow);
    image_unref(rival->backdrop);
    for (int i = 0; i < 3; i++)
        g_free(rival->drawn[i]);
    g_free(rival->dirty);
    g_free(rival);
}

static Image *copy_mirrored(const Warp *warp)
{
    const Rect bounds = warp->bounds;
    Image *roomy = image_new(bounds, false);
    kernels_choose()->warp(&roomy->raster, warp, TINT_NONE);
    return roomy;
}

static PeerMatrix matrix_of(const Stamp *stamp)
{
    const Warp *warp = stamp->warp;
    PeerMatrix m = {.xx = (double)warp->u.per_x / WARP_ONE,
                    .xy = (double)warp->u.per_y / WARP_ONE,
                    .yx = (double)warp->v.per_x / WARP_ONE,
                    .yy = (double)warp->v.per_y / WARP_ONE};
    m.x0 = (double)warp_axis_at(warp->u, -stamp->x, -stamp->y) / WARP_ONE + 0.5 -
           warp->source->left - (m.xx + m.xy) / 2;
    m.y0 = (double)warp_axis_at(warp->v, -stamp->x, -stamp->y) / WARP_ONE + 0.5 -
           warp->source->top - (m.yx + m.yy) / 2;
    return m;
}

static PeerItem convert_stamp(Rival *rival, const Stamp *stamp)
{
    const Warp *warp = stamp->warp;
    const bool mirrored = warp && !warp->filtered;
    const bool warped = warp && warp->filtered;
    /* With no variants, each raster is the first member of an image. */
    Image *image = (Image *)stamp->raster;
    const uint64_t key =
        mirrored ? hash_add_pair(hash_add_pair(image->name, warp->u.per_x, warp->u.per_y),
                                 warp->v.per_x, warp->v.per_y)
                 : image->name + warped;
    Converted *converted = g_hash_table_lookup(rival->sprites, &key);
    if (!converted) {
        converted = g_new(Converted, 1);
        *converted = (Converted){.key = key,
                                 .image = mirrored ? copy_mirrored(warp) : image_ref(image),
                                 .peer = rival->peer};
        converted->sprite =
            rival->peer->load_sprite(rival->canvas, &converted->image->raster, warped);
        g_hash_table_insert(rival->sprites, &converted->key, converted);
    }
    PeerItem item = {.sprite = converted->sprite,
                     .raster = &converted->image->raster,
                     .shown = stamp_shown(stamp),
                     .warped = warped,
                     .opacity = stamp->tint >> 24};
    if (warped) {
        item.matrix = matrix_of(stamp);
    } else {
        item.x = stamp->x + (mirrored ? warp->bounds.x : 0);
        item.y = stamp->y + (mirrored ? warp->bounds.y : 0);
    }
    return item;
}

/* The loads have at most one still picture, which is opaque. */
static void keep_backdrop(Rival *rival)
{
    const Size size = rival->layout.panel.size;
    const Stamp *still = &rival->layout.stamps[rival->layout.still_count - 1];
    g_assert(still->x == 0 && still->y == 0 && !still->raster->masks);
    rival->backdrop = image_new((Rect){0, 0, size.width, size.height}, true);
    for (int y = 0; y < size.height; y++)
        memcpy(raster_row(&rival->backdrop->raster, y), raster_row(still->raster, y),
               size.width * sizeof(uint32_t));
}

void rival_plan(Rival *rival, const DrawList *list)
{
    Layout *layout = &rival->layout;
    layout_place_still(layout, list, rival->no_variants);
    layout_place_moving(layout, list, rival->no_variants);
    if (!rival->backdrop)
        keep_backdrop(rival);
    g_array_set_size(rival->items, 0);
    int64_t opaque_pixels = 0;
    for (int i = layout->still_count; i < layout->count; i++) {
        const PeerItem item = convert_stamp(rival, &layout->stamps[i]);
        g_array_append_val(rival->items, item);
        /* Only a map's chunks are this large, and they do not overlap. */
        if (!item.raster->masks && item.raster->width + item.raster->height >= 256)
            opaque_pixels += (int64_t)item.shown.width * item.shown.height;
    }
    rival->covered = opaque_pixels >= (int64_t)layout->panel.size.width * layout->panel.size.height;
}

static void mark_items(Rival *rival)
{
    uint8_t *cells = rival->drawn[2];
    rival->drawn[2] = rival->drawn[1];
    rival->drawn[1] = rival->drawn[0];
    rival->drawn[0] = memset(cells, 0, (size_t)rival->cells.width * rival->cells.height);
    for (guint i = 0; i < rival->items->len; i++) {
        const Rect shown = g_array_index(rival->items, PeerItem, i).shown;
        const int left = shown.x / CELL_WIDTH;
        const int width = divide_up(shown.x + shown.width, CELL_WIDTH) - left;
        for (int y = shown.y / CELL_HEIGHT; y * CELL_HEIGHT < shown.y + shown.height; y++)
            memset(cells + y * rival->cells.width + left, 1, width);
    }
}

static int64_t copy_rect(const Raster *to, const Raster *from, Rect rect)
{
    rect = rect_intersect(rect, (Rect){0, 0, to->width, to->height});
    for (int y = rect.y; y < rect.y + rect.height; y++)
        memcpy(raster_row(to, y) + rect.x, raster_row(from, y) + rect.x,
               rect.width * sizeof(uint32_t));
    return (int64_t)rect.width * rect.height * (int)sizeof(uint32_t);
}

/* Copies the marked cells, or everything. */
static int64_t copy_cells(const Rival *rival, const Raster *to, const Raster *from,
                          const uint8_t *cells)
{
    if (!rival->dirty_rectangles)
        return copy_rect(to, from, (Rect){0, 0, to->width, to->height});
    int64_t bytes = 0;
    for (int y = 0; y < rival->cells.height; y++, cells += rival->cells.width) {
        const uint8_t *const end = cells + rival->cells.width;
        for (const uint8_t *run = cells; (run = memchr(run, 1, end - run));) {
            const uint8_t *gap = memchr(run, 0, end - run) ?: end;
            bytes += copy_rect(to, from,
                               (Rect){(int)(run - cells) * CELL_WIDTH, y * CELL_HEIGHT,
                                      (int)(gap - run) * CELL_WIDTH, CELL_HEIGHT});
            run = gap;
        }
    }
    return bytes;
}

static void unite(uint8_t *restrict to, uint8_t *const from[3], int count)
{
    /* Eight cells at a time; both panels have a multiple of eight. */
    for (int i = 0; i < count; i += 8) {
        uint64_t cells[3];
        for (int age = 0; age < 3; age++)
            memcpy(&cells[age], from[age] + i, 8);
        memcpy(to + i, &(uint64_t){cells[0] | cells[1] | cells[2]}, 8);
    }
}

int64_t rival_draw(Rival *rival, const Surface *surface)
{
    const Raster *shadow = &rival->shadow->raster;
    if (rival->dirty_rectangles) {
        mark_items(rival);
        unite(rival->dirty, rival->drawn, rival->cells.width * rival->cells.height);
    }
    if (!rival->covered)
        copy_cells(rival, shadow, &rival->backdrop->raster, rival->drawn[1]);
    rival->peer->draw(rival->canvas, (const PeerItem *)rival->items->data, (int)rival->items->len);
    const Raster output = {.pixels = surface->pixels,
                           .width = surface->size.width,
                           .height = surface->size.height,
                           .stride = surface->stride_bytes / 4};
    return copy_cells(rival, &output, shadow, rival->dirty);
}
