#include "render/compose.h"

#include <string.h>

/* Tiles are written out this many at a time: few enough to stay in the first-level cache. */
#define RUN_TILES 8
#define FETCH_AHEAD_TILES 4
/* A region that might need more strokes than this is drawn a few tiles at a time. */
#define USUAL_MAX_STROKES (1 << 17)

struct Easel {
    Tile run[RUN_TILES];
    Tile fading_tile;
    Sieve sieve, fading_sieve;
    Spans dirty[REGION_TILES]; /* whole rows */
    int stroke_capacity;
};

Easel *easel_new(void)
{
    return g_aligned_alloc0(1, sizeof(Easel), CACHE_LINE_BYTES);
}

void easel_free(Easel *easel)
{
    if (!easel)
        return;
    g_free(easel->sieve.strokes);
    g_free(easel->fading_sieve.strokes);
    g_aligned_free(easel);
}

void easel_prepare(Easel *easel, const Composition *composition)
{
    const int stamps = MAX(composition->layout->capacity,
                           composition->fading_out ? composition->fading_out->capacity : 0);
    const int strokes = MAX(stamps, MIN(stamps * REGION_TILES, USUAL_MAX_STROKES));
    if (strokes <= easel->stroke_capacity)
        return;
    easel->stroke_capacity = strokes;
    /* The first stands for none, and the sieve writes one more than it keeps. */
    easel->sieve.strokes = g_renew(Stroke, easel->sieve.strokes, strokes + 2);
    easel->fading_sieve.strokes = g_renew(Stroke, easel->fading_sieve.strokes, strokes + 2);
    easel->sieve.strokes[0] = easel->fading_sieve.strokes[0] = (Stroke){0};
}

static uint64_t low_bits(int count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

/* At least as many as touch the region. They are counted only if that could matter. */
static int count_stamps(const Easel *easel, const Layout *layout, int region)
{
    if (layout && layout->count * REGION_TILES <= easel->stroke_capacity)
        return layout->count;
    int count = 0;
    for (int i = 0; layout && i < layout->words_per_bin; i++)
        count += __builtin_popcountll(layout_bin(layout, region)[i]);
    return count;
}

static void start_sieve(Sieve *sieve, const Layout *layout, int region, uint64_t tiles)
{
    sieve->layout = layout;
    sieve->region = region;
    sieve->area = layout_region(layout, region);
    sieve->open_tiles = tiles;
    sieve->stroke_count = 1;
    for (; sieve->used_tiles; sieve->used_tiles &= sieve->used_tiles - 1) {
        Mesh *mesh = &sieve->tiles[__builtin_ctzll(sieve->used_tiles)];
        memset(mesh->covered, 0, sizeof mesh->covered);
        mesh->settled = mesh->touched = mesh->fronts = mesh->hash = mesh->hindmost = 0;
    }
}

/* The left span of each row of a tile that may differ from the record. */
static inline Spans changed_rows(const Sieve *sieve, const RegionRecord *record, int tile)
{
    const Mesh *mesh = &sieve->tiles[tile];
    const uint64_t recorded = -(record->tiles >> tile & 1);
    const Spans touched = (record->entries[tile].touched & recorded) | mesh->touched;
    return (record->entries[tile].hash & recorded) == mesh->hash ? 0 : spans_rows(touched);
}

static Rect find_change(const Sieve *sieve, const RegionRecord *previous, uint64_t tiles)
{
    uint64_t changed = 0;
    Spans rows = 0;
    for (tiles &= sieve->used_tiles | previous->tiles; tiles; tiles &= tiles - 1) {
        const Spans tile_rows = changed_rows(sieve, previous, __builtin_ctzll(tiles));
        rows |= tile_rows;
        changed |= tile_rows ? tiles & -tiles : 0;
    }
    if (!changed)
        return (Rect){0};
    const int left = __builtin_ctzll(changed) * TILE_WIDTH;
    const int right = (64 - __builtin_clzll(changed)) * TILE_WIDTH;
    const int top = __builtin_ctzll(rows) / 2;
    const int bottom = (63 - __builtin_clzll(rows)) / 2 + 1;
    return (Rect){sieve->area.x + left, sieve->area.y + top, MIN(right, sieve->area.width) - left,
                  bottom - top};
}

static void keep_record(const Sieve *sieve, RegionRecord *record)
{
    record->tiles |= sieve->used_tiles;
    for (uint64_t tiles = sieve->used_tiles; tiles; tiles &= tiles - 1) {
        const int tile = __builtin_ctzll(tiles);
        record->entries[tile].hash = sieve->tiles[tile].hash;
        record->entries[tile].touched = sieve->tiles[tile].touched;
    }
}

/* Returns the tiles to draw, and leaves the sieve wanting only their dirty rows. */
static uint64_t find_dirty(Easel *easel, const RegionRecord *held, uint64_t tiles)
{
    Sieve *sieve = &easel->sieve;
    const Spans all_rows = low_bits(2 * sieve->area.height);
    uint64_t dirty_tiles = 0;
    uint64_t open_tiles = 0;
    if (held)
        tiles &= sieve->used_tiles | held->tiles;
    sieve->used_tiles |= tiles;
    for (; tiles; tiles &= tiles - 1) {
        const int tile = __builtin_ctzll(tiles);
        const Spans dirty = held ? changed_rows(sieve, held, tile) * 3 : all_rows;
        easel->dirty[tile] = dirty;
        sieve->tiles[tile].settled |= all_rows & ~dirty;
        dirty_tiles |= dirty ? tiles & -tiles : 0;
        open_tiles |= sieve->tiles[tile].settled != all_rows ? tiles & -tiles : 0;
    }
    sieve->open_tiles = open_tiles;
    return dirty_tiles;
}

static int paint_tiles(Easel *easel, const Composition *composition, uint64_t tiles)
{
    const Kernels *kernels = composition->kernels;
    const Rect area = easel->sieve.area;
    uint64_t unfetched = tiles;
    for (int i = 0; i < FETCH_AHEAD_TILES && unfetched; i++, unfetched &= unfetched - 1)
        kernels->fetch(&easel->sieve, __builtin_ctzll(unfetched));
    int pixels = 0;
    while (tiles) {
        const int first = __builtin_ctzll(tiles);
        int count = 0;
        for (; count < RUN_TILES && tiles >> first >> count & 1; count++) {
            const int tile = first + count;
            const int ahead = unfetched ? __builtin_ctzll(unfetched) : REGION_TILES;
            unfetched &= unfetched - 1;
            kernels->paint(&easel->sieve, tile, &easel->run[count], ahead);
            if (!composition->fading_out)
                continue;
            kernels->paint(&easel->fading_sieve, tile, &easel->fading_tile, ahead);
            kernels->mix(&easel->run[count], &easel->fading_tile, composition->share);
        }
        pixels += kernels->emit(composition->surface, area.x + first * TILE_WIDTH, area.y,
                                easel->run, &easel->dirty[first], count);
        tiles &= ~low_bits(first + count);
    }
    return pixels;
}

static int draw_tiles(Easel *easel, const Composition *composition, int region, uint64_t tiles)
{
    const Kernels *kernels = composition->kernels;
    const Layout *layout = composition->layout;
    Sieve *sieve = &easel->sieve;
    start_sieve(sieve, layout, region, tiles);
    kernels->sift(sieve, layout->still_count, layout->count);
    if (composition->record)
        keep_record(sieve, &composition->record[region]);
    if (composition->previous)
        composition->changes[region] =
            rect_union(composition->changes[region],
                       find_change(sieve, &composition->previous[region], tiles));

    const uint64_t dirty_tiles =
        find_dirty(easel, composition->held ? &composition->held[region] : NULL, tiles);
    kernels->sift(sieve, 0, layout->still_count);
    if (composition->fading_out) {
        start_sieve(&easel->fading_sieve, composition->fading_out, region, tiles);
        kernels->sift(&easel->fading_sieve, 0, composition->fading_out->count);
    }
    return paint_tiles(easel, composition, dirty_tiles);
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

int easel_draw(Easel *easel, const Composition *composition, int region)
{
    if (composition->held)
        fetch_records(composition, region);
    if (composition->record)
        composition->record[region].tiles = 0;
    if (composition->previous)
        composition->changes[region] = (Rect){0};

    const int tile_count = divide_up(layout_region(composition->layout, region).width, TILE_WIDTH);
    const int stamps = MAX(count_stamps(easel, composition->layout, region),
                           count_stamps(easel, composition->fading_out, region));
    const int at_once = MIN(tile_count, easel->stroke_capacity / MAX(stamps, 1));
    int pixels = 0;
    for (int first = 0; first < tile_count; first += at_once)
        pixels += draw_tiles(easel, composition, region,
                             low_bits(at_once) << first & low_bits(tile_count));
    return pixels;
}
