/* A draw list placed on the panel's pixels, and sorted into the regions that it touches. */
#pragma once

#include "render/variants.h"

/* A region is a row of tiles with one bit each in a uint64_t. It is the unit of a thread's work. */
#define REGION_TILES 64
#define REGION_WIDTH (REGION_TILES * TILE_WIDTH)

#define TINT_NONE 0xffffffffU

/* What painting a stamp takes, as a set of bits. */
typedef enum {
    MANNER_TINTED = 1,
    MANNER_CUT = 2, /* a clip runs through some of its spans */
    MANNER_WARPED = 4,
    MANNER_SOLID = 8,    /* it has no masks, like a backdrop or a piece of a map */
    MANNER_DISTANT = 16, /* see Stamp */
} Manner;

/* An item that shows. */
typedef struct {
    const Raster *raster;
    const Warp *warp;                 /* NULL: `raster` is drawn as it is */
    uint64_t hash;                    /* of its pixels and their place */
    int x, y;                         /* of the raster's corner, or the warp's origin */
    int16_t left, top, right, bottom; /* clipped */
    uint32_t tint;                    /* premultiplied */
    bool distant;                     /* its raster is unlikely to be in the processor's caches */
} Stamp;

typedef struct {
    Panel panel;
    int regions_across, region_count;

    /* Back to front. The still ones come first, and together cover the panel opaquely. */
    Stamp *stamps;
    int count, still_count;
    uint64_t hash, still_hash;

    /* For each region, a bit for each stamp. */
    uint64_t *bins;
    int words_per_bin;

    Warp *warps;
    int warp_count;
    int capacity;
    Raster black, background; /* one row, repeated */
} Layout;

void layout_init(Layout *layout, Panel panel);
void layout_finish(Layout *layout);

/* Starts afresh with the background and the still groups. */
void layout_place_still(Layout *layout, const DrawList *list, Variants *variants);
/* Swaps the stamps placed so far for a picture of them. */
void layout_replace_all(Layout *layout, const Raster *picture);
/* Adds the other groups. */
void layout_place_moving(Layout *layout, const DrawList *list, Variants *variants);
/* Once everything is placed. */
void layout_fill_bins(Layout *layout);

static inline Rect stamp_shown(const Stamp *stamp)
{
    return (Rect){stamp->left, stamp->top, stamp->right - stamp->left, stamp->bottom - stamp->top};
}

static inline const uint64_t *layout_bin(const Layout *layout, int region)
{
    return layout->bins + (size_t)region * layout->words_per_bin;
}

static inline Rect layout_region(const Layout *layout, int region)
{
    const Rect whole = {region % layout->regions_across * REGION_WIDTH,
                        region / layout->regions_across * TILE_HEIGHT, REGION_WIDTH, TILE_HEIGHT};
    return rect_intersect(whole, (Rect){0, 0, layout->panel.size.width, layout->panel.size.height});
}
