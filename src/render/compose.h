/*
 * Draws one region. Its moving stamps are culled first, which gives each tile a hash of those that
 * show in it. Only where that differs from what the surface holds are the still stamps culled too,
 * and the tile painted and written out.
 */
#pragma once

#include "render/kernels.h"

/* What one frame put over the still stamps of a region. */
typedef struct {
    uint64_t tiles; /* the entries of all others are stale, and stand for zero */
    struct {
        uint64_t hash;
        Spans touched;
    } entries[REGION_TILES];
} RegionRecord;

/* One frame on its way to one surface. The arrays have an entry for each region. */
typedef struct {
    const Kernels *kernels;
    const Surface *surface;
    const Layout *layout;
    const Layout *fading_out; /* may be NULL; if not, `held` and `previous` must be */
    int share;                /* of `layout`, out of MIX_WHOLE */

    /* Either is NULL unless it was drawn over the same still stamps. */
    const RegionRecord *held;     /* the frame that the surface holds */
    const RegionRecord *previous; /* the frame before this one */

    RegionRecord *record; /* filled in; may be NULL */
    Rect *changes;        /* since `previous`; filled in if there is one */
} Composition;

/* One thread's working memory. */
typedef struct ThreadScratch ThreadScratch;

ThreadScratch *thread_scratch_new(void);
void thread_scratch_free(ThreadScratch *scratch);
/* Makes room, so that drawing allocates nothing. */
void thread_scratch_prepare(ThreadScratch *scratch, const Composition *composition);
/* Returns how many pixels it wrote to the surface. */
int thread_scratch_draw(ThreadScratch *scratch, const Composition *composition, int region);
