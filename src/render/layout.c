#include "render/layout.h"

#include <string.h>

#include "render/hash.h"
#include "render/image_private.h"

/* The black of the letterbox and the stage's background. */
#define FLOOR_STAMPS 2
/* Past this, a float no longer counts whole pixels. */
#define FAR_PIXELS 0x1p24F

/* What the items of one group have in common. */
typedef struct {
    Layout *layout;
    Variants *variants;
    Size screen;
    Rotation rotation;
    Rect clip; /* on the panel */
    bool smooth;
} Placer;

static void fill_row(const Raster *row, Color color)
{
    for (int x = 0; x < row->width; x++)
        row->pixels[x] = color;
}

static Raster new_row(Size size)
{
    const Raster row = {.pixels = g_new(uint32_t, size.width + TILE_WIDTH),
                        .width = size.width + TILE_WIDTH,
                        .height = size.height};
    fill_row(&row, COLOR_BLACK);
    return row;
}

void layout_init(Layout *layout, Panel panel)
{
    const int across = divide_up(panel.size.width, REGION_WIDTH);
    *layout = (Layout){.panel = panel,
                       .regions_across = across,
                       .region_count = across * divide_up(panel.size.height, TILE_HEIGHT),
                       .black = new_row(panel.size),
                       .background = new_row(panel.size)};
}

void layout_finish(Layout *layout)
{
    g_free(layout->stamps);
    g_free(layout->warps);
    g_free(layout->bins);
    g_free(layout->black.pixels);
    g_free(layout->background.pixels);
}

static void reserve(Layout *layout, int count)
{
    if (count <= layout->capacity)
        return;
    layout->capacity = MAX(256, 2 * count);
    layout->stamps = g_renew(Stamp, layout->stamps, layout->capacity);
    layout->warps = g_renew(Warp, layout->warps, layout->capacity);
    layout->bins = g_renew(uint64_t, layout->bins,
                           (size_t)layout->region_count * divide_up(layout->capacity, 64));
}

/* `stamp` comes with the hash of its pixels; `shown` is the part of the panel that they cover. */
static inline void add_stamp(Layout *layout, Stamp stamp, Rect shown)
{
    if (rect_is_empty(shown))
        return;
    stamp.left = (int16_t)shown.x;
    stamp.top = (int16_t)shown.y;
    stamp.right = (int16_t)(shown.x + shown.width);
    stamp.bottom = (int16_t)(shown.y + shown.height);
    stamp.hash =
        hash_add_pair(stamp.hash, shown.x << 16 | shown.y, shown.width << 16 | shown.height);
    layout->stamps[layout->count++] = stamp;
    layout->hash = hash_add(layout->hash, stamp.hash);
}

static inline void add_raster(const Placer *placer, Stamp stamp, int left, int top)
{
    stamp.x += left;
    stamp.y += top;
    const Rect whole = {stamp.x, stamp.y, stamp.raster->width, stamp.raster->height};
    add_stamp(placer->layout, stamp, rect_intersect(whole, placer->clip));
}

/* An opaque tint is part of a variant. One that fades is applied as the variant is painted. */
static inline uint32_t variant_tint(uint32_t tint)
{
    return tint >> 24 == 0xff ? tint : TINT_NONE;
}

static inline void add_variant(const Placer *placer, Stamp stamp, const Variant *variant)
{
    stamp.raster = &variant->raster;
    stamp.distant = variant->distant;
    if (variant_tint(stamp.tint) != TINT_NONE)
        stamp.tint = TINT_NONE;
    add_raster(placer, stamp, variant->left, variant->top);
}

/* For an item that has no variant yet. */
static void add_warped(const Placer *placer, const DrawItem *item, ItemAxis axis, Stamp stamp,
                       uint64_t key)
{
    Layout *layout = placer->layout;
    Warp *warp = &layout->warps[layout->warp_count];
    if (!warp_for_item(warp, item, axis, placer->rotation, placer->smooth))
        return;
    Rect whole = warp->bounds;
    whole.x += stamp.x;
    whole.y += stamp.y;
    const Rect shown = rect_intersect(whole, placer->clip);
    if (rect_is_empty(shown))
        return;

    const bool identity = warp_is_identity(warp);
    const uint32_t tint = variant_tint(stamp.tint);
    const Variant *variant =
        identity && tint == TINT_NONE ? NULL : variants_offer(placer->variants, key, warp, tint);
    stamp.raster = &warp->source->raster;
    if (variant) {
        add_variant(placer, stamp, variant);
    } else if (identity) {
        add_raster(placer, stamp, item->image->left, item->image->top);
    } else {
        warp_place(warp, stamp.x, stamp.y);
        stamp.warp = warp;
        layout->warp_count++;
        add_stamp(layout, stamp, shown);
    }
}

static uint32_t premultiply(Color color)
{
    const uint32_t alpha = color >> 24;
    uint32_t result = alpha << 24;
    for (int shift = 0; shift < 24; shift += 8)
        result |= ((color >> shift & 0xff) * alpha + 127) / 255 << shift;
    return result;
}

/* Halves go up, so that neighbours that move together stay together. */
static inline int round_to_pixel(float position)
{
    return (int)((double)position + (2 * FAR_PIXELS + 0.5)) - (int)(2 * FAR_PIXELS);
}

static inline void place_item(const Placer *placer, const DrawItem *item)
{
    const Image *image = item->image;
    const float extent =
        fabsf(item->at.x) + fabsf(item->at.y) + fabsf(item->pivot.x) + fabsf(item->pivot.y);
    if (!(extent < FAR_PIXELS) || item->tint >> 24 == 0 || !image->raster.width)
        return;

    const float pivots_x[] = {item->pivot.x, (float)image->size.width - item->pivot.x};
    const Rect upright = {round_to_pixel(item->at.x - pivots_x[item->mirrored]),
                          round_to_pixel(item->at.y - item->pivot.y), image->size.width,
                          image->size.height};
    const Rect frame = rect_turn(upright, placer->screen, placer->rotation);
    Stamp stamp = {.raster = &image->raster,
                   .x = frame.x,
                   .y = frame.y,
                   .tint = item->tint >> 24 == 0xff ? item->tint : premultiply(item->tint)};
    const bool warped = item->angle != 0 || item->scale != 1;
    const ItemAxis axis = warped ? warp_rounded_axis(item) : (ItemAxis){1, 0};
    const uint64_t pixels = warped           ? warp_hash(item, axis, placer->smooth)
                            : item->mirrored ? ~image->name
                                             : image->name;
    stamp.hash = hash_add_pair(pixels + stamp.tint, stamp.x, stamp.y);
    if (!warped && !item->mirrored && variant_tint(stamp.tint) == TINT_NONE) {
        add_raster(placer, stamp, image->left, image->top);
        return;
    }
    const uint64_t key = hash_add(pixels, variant_tint(stamp.tint));
    const Variant *variant = variants_find(placer->variants, key);
    if (variant)
        add_variant(placer, stamp, variant);
    else
        add_warped(placer, item, axis, stamp, key);
}

static Rect clip_on_panel(const Layout *layout, Rect stage, Rect clip)
{
    const Size screen = panel_screen_size(layout->panel);
    const Rect shown = rect_intersect(stage, (Rect){0, 0, screen.width, screen.height});
    return rect_turn(rect_intersect(clip, shown), screen, layout->panel.rotation);
}

static void place_groups(Layout *layout, const DrawList *list, Variants *variants, int first,
                         int end)
{
    for (const DrawGroup *group = list->groups + first; group < list->groups + end; group++) {
        const Placer placer = {.layout = layout,
                               .variants = variants,
                               .screen = panel_screen_size(layout->panel),
                               .rotation = layout->panel.rotation,
                               .clip = clip_on_panel(layout, list->stage, group->clip),
                               .smooth = list->smooth};
        for (int i = 0; i < group->count; i++)
            place_item(&placer, &list->items[group->first + i]);
    }
}

static void add_floor(Layout *layout, const Raster *raster, uint64_t hash, Rect shown)
{
    add_stamp(layout, (Stamp){.raster = raster, .hash = hash, .tint = TINT_NONE}, shown);
}

static Rect whole_panel(const Layout *layout)
{
    return (Rect){0, 0, layout->panel.size.width, layout->panel.size.height};
}

static int still_group_count(const DrawList *list)
{
    return MIN(list->still_group_count, list->group_count);
}

void layout_place_still(Layout *layout, const DrawList *list, Variants *variants)
{
    reserve(layout, list->item_count + FLOOR_STAMPS);
    /* Other cores have read these. Taking their lines back all at once beats one at a time. */
    memset(layout->stamps, 0, layout->count * sizeof *layout->stamps);
    layout->count = 0;
    layout->warp_count = 0;
    layout->hash = 0;
    const Color background = list->background | COLOR_BLACK;
    if (layout->background.pixels[0] != background)
        fill_row(&layout->background, background);
    add_floor(layout, &layout->black, COLOR_BLACK, whole_panel(layout));
    add_floor(layout, &layout->background, hash_add(0, background),
              clip_on_panel(layout, list->stage, list->stage));
    place_groups(layout, list, variants, 0, still_group_count(list));
    layout->still_count = layout->count;
    layout->still_hash = layout->hash;
}

void layout_replace_all(Layout *layout, const Raster *picture)
{
    const uint64_t hash = layout->hash;
    layout->count = 0;
    add_floor(layout, picture, 0, whole_panel(layout));
    layout->still_count = layout->count;
    layout->hash = hash;
}

void layout_place_moving(Layout *layout, const DrawList *list, Variants *variants)
{
    place_groups(layout, list, variants, still_group_count(list), list->group_count);
}

void layout_fill_bins(Layout *layout)
{
    const size_t words = layout->words_per_bin = divide_up(layout->count, 64);
    const size_t band_words = words * layout->regions_across;
    memset(layout->bins, 0, layout->region_count * words * sizeof *layout->bins);
    for (int i = 0; i < layout->count; i++) {
        const Stamp *stamp = &layout->stamps[i];
        const int first_band = stamp->top / TILE_HEIGHT;
        const int bands = (stamp->bottom - 1) / TILE_HEIGHT - first_band + 1;
        const int last = (stamp->right - 1) / REGION_WIDTH;
        for (int across = stamp->left / REGION_WIDTH; across <= last; across++) {
            uint64_t *word = layout->bins + first_band * band_words + across * words + i / 64;
            for (int band = 0; band < bands; band++)
                word[band * band_words] |= UINT64_C(1) << i % 64;
        }
    }
}
