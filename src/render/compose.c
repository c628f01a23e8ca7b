#include "render/compose.h"

#include <string.h>

/* Tiles are written out this many at a time: few enough to stay in the first-level cache. */
#define RUN_TILES 8
#define FETCH_AHEAD_TILES 4
/* A region that might need more strokes than this is drawn a few tiles at a time. */
#define USUAL_MAX_STROKES (1 << 17)

struct ThreadScratch {
    Tile run[RUN_TILES];
    Tile fading_tile;
    Culler culler, fading_culler;
    Spans dirty[REGION_TILES]; /* whole rows */
    int stroke_capacity;
};

ThreadScratch *thread_scratch_new(void)
{
    return g_aligned_alloc0(1, sizeof(ThreadScratch), CACHE_LINE_BYTES);
}

void thread_scratch_free(ThreadScratch *scratch)
{
    if (!scratch)
        return;
    g_free(scratch->culler.strokes);
    g_free(scratch->fading_culler.strokes);
    g_aligned_free(scratch);
}

void thread_scratch_prepare(ThreadScratch *scratch, const Composition *composition)
{
    const int stamps = MAX(composition->layout->capacity,
                           composition->fading_out ? composition->fading_out->capacity : 0);
    const int strokes = MAX(stamps, MIN(stamps * REGION_TILES, USUAL_MAX_STROKES));
    if (strokes <= scratch->stroke_capacity)
        return;
    scratch->stroke_capacity = strokes;
    /* The first stands for none, and the culler writes one more than it keeps. */
    scratch->culler.strokes = g_renew(Stroke, scratch->culler.strokes, strokes + 2);
    scratch->fading_culler.strokes = g_renew(Stroke, scratch->fading_culler.strokes, strokes + 2);
    scratch->culler.strokes[0] = scratch->fading_culler.strokes[0] = (Stroke){0};
}

static uint64_t low_bits(int count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

/* At least as many as touch the region. They are counted only if that could matter. */
static int count_stamps(const ThreadScratch *scratch, const Layout *layout, int region)
{
    if (layout && layout->count * REGION_TILES <= scratch->stroke_capacity)
        return layout->count;
    int count = 0;
    for (int i = 0; layout && i < layout->words_per_bin; i++)
        count += __builtin_popcountll(layout_bin(layout, region)[i]);
    return count;
}

static void start_culler(Culler *culler, const Layout *layout, int region, uint64_t tiles)
{
    culler->layout = layout;
    culler->region = region;
    culler->area = layout_region(layout, region);
    culler->open_tiles = tiles;
    culler->stroke_count = 1;
    for (; culler->used_tiles; culler->used_tiles &= culler->used_tiles - 1) {
        TileCover *cover = &culler->tiles[__builtin_ctzll(culler->used_tiles)];
        memset(cover->covered, 0, sizeof cover->covered);
        cover->settled = cover->touched = cover->fronts = cover->hash = cover->hindmost = 0;
    }
}

/* The left span of each row of a tile that may differ from the record. */
static inline Spans changed_rows(const Culler *culler, const RegionRecord *record, int tile)
{
    const TileCover *cover = &culler->tiles[tile];
    const uint64_t recorded = -(record->tiles >> tile & 1);
    const Spans touched = (record->entries[tile].touched & recorded) | cover->touched;
    return (record->entries[tile].hash & recorded) == cover->hash ? 0 : spans_rows(touched);
}

static Rect find_change(const Culler *culler, const RegionRecord *previous, uint64_t tiles)
{
    uint64_t changed = 0;
    Spans rows = 0;
    for (tiles &= culler->used_tiles | previous->tiles; tiles; tiles &= tiles - 1) {
        const Spans tile_rows = changed_rows(culler, previous, __builtin_ctzll(tiles));
        rows |= tile_rows;
        changed |= tile_rows ? tiles & -tiles : 0;
    }
    if (!changed)
        return (Rect){0};
    const int left = __builtin_ctzll(changed) * TILE_WIDTH;
    const int right = (64 - __builtin_clzll(changed)) * TILE_WIDTH;
    const int top = __builtin_ctzll(rows) / 2;
    const int bottom = (63 - __builtin_clzll(rows)) / 2 + 1;
    return (Rect){culler->area.x + left, culler->area.y + top,
                  MIN(right, culler->area.width) - left, bottom - top};
}

static void keep_record(const Culler *culler, RegionRecord *record)
{
    record->tiles |= culler->used_tiles;
    for (uint64_t tiles = culler->used_tiles; tiles; tiles &= tiles - 1) {
        const int tile = __builtin_ctzll(tiles);
        record->entries[tile].hash = culler->tiles[tile].hash;
        record->entries[tile].touched = culler->tiles[tile].touched;
    }
}

/* Returns the tiles to draw, and leaves the culler wanting only their dirty rows. */
static uint64_t find_dirty(ThreadScratch *scratch, const RegionRecord *held, uint64_t tiles)
{
    Culler *culler = &scratch->culler;
    const Spans all_rows = low_bits(2 * culler->area.height);
    uint64_t dirty_tiles = 0;
    uint64_t open_tiles = 0;
    if (held)
        tiles &= culler->used_tiles | held->tiles;
    culler->used_tiles |= tiles;
    for (; tiles; tiles &= tiles - 1) {
        const int tile = __builtin_ctzll(tiles);
        const Spans dirty = held ? changed_rows(culler, held, tile) * 3 : all_rows;
        scratch->dirty[tile] = dirty;
        culler->tiles[tile].settled |= all_rows & ~dirty;
        dirty_tiles |= dirty ? tiles & -tiles : 0;
        open_tiles |= culler->tiles[tile].settled != all_rows ? tiles & -tiles : 0;
    }
    culler->open_tiles = open_tiles;
    return dirty_tiles;
}

static int paint_tiles(ThreadScratch *scratch, const Composition *composition, uint64_t tiles)
{
    const Kernels *kernels = composition->kernels;
    const Rect area = scratch->culler.area;
    uint64_t unfetched = tiles;
    for (int i = 0; i < FETCH_AHEAD_TILES && unfetched; i++, unfetched &= unfetched - 1)
        kernels->fetch(&scratch->culler, __builtin_ctzll(unfetched));
    int pixels = 0;
    while (tiles) {
        const int first = __builtin_ctzll(tiles);
        int count = 0;
        for (; count < RUN_TILES && tiles >> first >> count & 1; count++) {
            const int tile = first + count;
            const int ahead = unfetched ? __builtin_ctzll(unfetched) : REGION_TILES;
            unfetched &= unfetched - 1;
            kernels->paint(&scratch->culler, tile, &scratch->run[count], ahead);
            if (!composition->fading_out)
                continue;
            kernels->paint(&scratch->fading_culler, tile, &scratch->fading_tile, ahead);
            kernels->mix(&scratch->run[count], &scratch->fading_tile, composition->share);
        }
        pixels += kernels->emit(composition->surface, area.x + first * TILE_WIDTH, area.y,
                                scratch->run, &scratch->dirty[first], count);
        tiles &= ~low_bits(first + count);
    }
    return pixels;
}

static int draw_tiles(ThreadScratch *scratch, const Composition *composition, int region,
                      uint64_t tiles)
{
    const Kernels *kernels = composition->kernels;
    const Layout *layout = composition->layout;
    Culler *culler = &scratch->culler;
    start_culler(culler, layout, region, tiles);
    kernels->cull(culler, layout->still_count, layout->count);
    if (composition->record)
        keep_record(culler, &composition->record[region]);
    if (composition->previous)
        composition->changes[region] =
            rect_union(composition->changes[region],
                       find_change(culler, &composition->previous[region], tiles));

    const uint64_t dirty_tiles =
        find_dirty(scratch, composition->held ? &composition->held[region] : NULL, tiles);
    kernels->cull(culler, 0, layout->still_count);
    if (composition->fading_out) {
        start_culler(&scratch->fading_culler, composition->fading_out, region, tiles);
        kernels->cull(&scratch->fading_culler, 0, composition->fading_out->count);
    }
    return paint_tiles(scratch, composition, dirty_tiles);
}

/* The tiles that moved last time will mostly move again, and their records have left the cache. */
static void fetch_records(const Composition *composition, int region)
{
    const RegionRecord *const frames[] = {composition->held, composition->previous,
                                          composition->record};
    const uint64_t tiles = composition->held[region].tiles;
    const int per_line = CACHE_LINE_BYTES / sizeof frames[0]->entries[0];
    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++) {
        if (!frames[i])
            continue;
        __builtin_prefetch(&frames[i][region + 1]);
        for (uint64_t left = tiles; left; left &= UINT64_MAX << per_line << __builtin_ctzll(left))
            __builtin_prefetch(&frames[i][region].entries[__builtin_ctzll(left)]);
    }
}

int thread_scratch_draw(ThreadScratch *scratch, const Composition *composition, int region)
{
    if (composition->held)
        fetch_records(composition, region);
    if (composition->record)
        composition->record[region].tiles = 0;
    if (composition->previous)
        composition->changes[region] = (Rect){0};

    const int tile_count = divide_up(layout_region(composition->layout, region).width, TILE_WIDTH);
    const int stamps = MAX(count_stamps(scratch, composition->layout, region),
                           count_stamps(scratch, composition->fading_out, region));
    const int at_once = MIN(tile_count, scratch->stroke_capacity / MAX(stamps, 1));
    int pixels = 0;
    for (int first = 0; first < tile_count; first += at_once)
        pixels += draw_tiles(scratch, composition, region,
                             low_bits(at_once) << first & low_bits(tile_count));
    return pixels;
}
