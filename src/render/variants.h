/*
 * A cache, within a byte budget, of warped and tinted images that keep being drawn. A variant has
 * exactly the pixels that drawing without it gives, so a miss costs only time.
 */
#pragma once

#include "render/raster.h"
#include "render/warp.h"

typedef struct Variants Variants;

typedef struct {
    Raster raster;
    int left, top; /* as in the warp's bounds */
    bool distant;  /* the cache had outgrown a processor's own when this was made */
} Variant;

Variants *variants_new(size_t budget_bytes);
void variants_free(Variants *variants);

/* Variants found before this are no longer valid. */
void variants_begin_frame(Variants *variants);
const Variant *variants_find(Variants *variants, uint64_t key);
/* After a miss. Makes the variant if it is wanted often and there is room and time, else NULL. */
const Variant *variants_offer(Variants *variants, uint64_t key, const Warp *warp, uint32_t tint);
