/* Paints a tile's strokes from back to front. */
#include "render/simd/sampler.h"
#include "render/simd/simd.h"

/* A step paints one span, or both of a row where a vector is that wide. */
#define STEP_PIXELS MAX(SPAN_WIDTH, LANES)
#define STEP_VECTORS (STEP_PIXELS / LANES)

/* How many plain strokes a warped one costs. */
#define WARP_WORK 8
#define FETCH_AHEAD_TILES 2
#define FETCH_ROWS 8

INLINE Spans steps_for(Spans spans)
{
    return STEP_PIXELS == TILE_WIDTH ? spans_rows(spans) : spans;
}

INLINE int step_x(int step)
{
    return STEP_PIXELS == TILE_WIDTH ? 0 : step % 2 * SPAN_WIDTH;
}

INLINE uint32_t *step_pixels(Tile *tile, int step)
{
    return (uint32_t *)tile + (size_t)step * SPAN_WIDTH;
}

INLINE void blend(uint32_t *to, Pixels over)
{
    store(to, (Pixels)((Bytes)over + (Bytes)show_through(load(to), over)));
}

/* All ones in the columns of the tile at `x` that the stamp covers. */
INLINE void find_columns(const Stamp *stamp, int x, uint32_t columns[TILE_WIDTH])
{
    UNROLLED
    for (int i = 0; i < TILE_WIDTH; i += LANES) {
        const Ints lanes = (Ints)LANE_NUMBERS + i;
        store(columns + i, (Pixels)((lanes >= stamp->left - x) & (lanes < stamp->right - x)));
    }
}

/* A raster as seen from a tile. The tile's corner may lie outside it. */
typedef struct {
    const uint32_t *pixels;
    ptrdiff_t corner, stride;
} Source;

INLINE Source source_for(const Stamp *stamp, int x, int y)
{
    const Raster *raster = stamp->raster;
    return (Source){raster->pixels, (ptrdiff_t)(y - stamp->y) * raster->stride + x - stamp->x,
                    raster->stride};
}

INLINE const uint32_t *source_pixels(Source source, int step)
{
    return source.pixels + (source.corner + (step >> 1) * source.stride + step_x(step));
}

INLINE void copy_pixels(uint32_t *to, const uint32_t *from, int count)
{
    UNROLLED
    for (int i = 0; i < count; i += LANES)
        store(to + i, load(from + i));
}

INLINE void copy_steps(Tile *tile, Source source, Spans steps)
{
    if (steps == steps_for(SPANS_ALL)) {
        const uint32_t *from = source_pixels(source, 0);
        UNROLLED
        for (int y = 0; y < TILE_HEIGHT; y++, from += source.stride)
            copy_pixels(tile->pixels[y], from, TILE_WIDTH);
        return;
    }
    for (; steps; steps &= steps - 1) {
        const int step = __builtin_ctzll(steps);
        copy_pixels(step_pixels(tile, step), source_pixels(source, step), STEP_PIXELS);
    }
}

INLINE void blend_steps(Tile *tile, Source source, Spans steps, const uint32_t *columns,
                        uint32_t tint, bool tinted)
{
    for (; steps; steps &= steps - 1) {
        const int step = __builtin_ctzll(steps);
        const uint32_t *from = source_pixels(source, step);
        UNROLLED
        for (int i = 0; i < STEP_PIXELS; i += LANES) {
            const Pixels over = load(from + i) & load(columns + step_x(step) + i);
            blend(step_pixels(tile, step) + i, tinted ? multiply(over, (Pixels){0} + tint) : over);
        }
    }
}

/* In two passes, so that no load waits on the arithmetic that finds its address. */
INLINE void warp_steps(Tile *tile, const Sampler *sampler, Spans steps, const uint32_t *columns,
                       uint32_t tint, bool filtered)
{
    Taps all_taps[TILE_HEIGHT * LINE_VECTORS];
    Taps *taps = all_taps;
    for (Spans left = steps; left; left &= left - 1) {
        const int step = __builtin_ctzll(left);
        UNROLLED
        for (int i = 0; i < STEP_PIXELS; i += LANES)
            find_taps(taps++, sampler, step_x(step) + i, step >> 1);
    }
    for (taps = all_taps; steps; steps &= steps - 1) {
        const int step = __builtin_ctzll(steps);
        UNROLLED
        for (int i = 0; i < STEP_PIXELS; i += LANES) {
            const Pixels over =
                sample(sampler, taps++, filtered) & load(columns + step_x(step) + i);
            blend(step_pixels(tile, step) + i,
                  tint == TINT_NONE ? over : multiply(over, (Pixels){0} + tint));
        }
    }
}

static void paint_warped(Tile *tile, const Stamp *stamp, int x, int y, Spans steps)
{
    const Sampler sampler = sampler_at(stamp->warp, x - stamp->x, y - stamp->y);
    uint32_t columns[TILE_WIDTH];
    find_columns(stamp, x, columns);
    if (stamp->warp->filtered)
        warp_steps(tile, &sampler, steps, columns, stamp->tint, true);
    else
        warp_steps(tile, &sampler, steps, columns, stamp->tint, false);
}

INLINE void paint_raster(Tile *tile, const Stamp *stamp, int x, int y, const Stroke *stroke)
{
    const Source source = source_for(stamp, x, y);
    const Spans steps = steps_for(stroke->copied | stroke->blended);
    /* A wide step may copy only if both its spans may. */
    const Spans copied = steps & ~steps_for(~stroke->copied);
    uint32_t columns[TILE_WIDTH];
    find_columns(stamp, x, columns);
    if (stamp->tint == TINT_NONE) {
        copy_steps(tile, source, copied);
        blend_steps(tile, source, steps & ~copied, columns, TINT_NONE, false);
    } else {
        blend_steps(tile, source, steps, columns, stamp->tint, true);
    }
}

/*
 * A tile's hindmost stroke is usually of a backdrop or a map, which is too large for the caches and
 * is read in an order that processors do not foresee. So it is asked for ahead of time, a few rows
 * at once, while other strokes are painted.
 */
typedef struct {
    Source source;
    Spans rows;
} Fetch;

INLINE Fetch plan_fetch(const Sieve *sieve, int index)
{
    if (index >= REGION_TILES || !sieve->hindmost[index])
        return (Fetch){0};
    const Stroke *stroke = &sieve->strokes[sieve->hindmost[index]];
    const Stamp *stamp = &sieve->layout->stamps[stroke->stamp];
    const int last_x = sieve->area.x + index * TILE_WIDTH + TILE_WIDTH - 1;
    return (Fetch){source_for(stamp, last_x, sieve->area.y),
                   stamp->warp ? 0 : spans_rows(stroke->copied)};
}

INLINE void fetch_rows(Fetch *fetch, Spans these)
{
    for (Spans rows = fetch->rows & these; rows; rows &= rows - 1)
        __builtin_prefetch(source_pixels(fetch->source, __builtin_ctzll(rows) & ~1), 0, 2);
    fetch->rows &= ~these;
}

int SIMD(kernel_paint)(const Sieve *sieve, int index, Tile *tile)
{
    const int x = sieve->area.x + index * TILE_WIDTH;
    const int y = sieve->area.y;
    const Stamp *stamps = sieve->layout->stamps;
    Fetch fetch = plan_fetch(sieve, index + FETCH_AHEAD_TILES);
    Spans fetched = 0;
    int work = 0;
    for (uint32_t next = sieve->hindmost[index]; next;) {
        const Stroke stroke = sieve->strokes[next];
        const Stamp *stamp = &stamps[stroke.stamp];
        next = stroke.next;
        fetched = ~(~fetched << 2 * FETCH_ROWS);
        fetch_rows(&fetch, next ? fetched : SPANS_ALL);
        if (stamp->warp)
            paint_warped(tile, stamp, x, y, steps_for(stroke.copied | stroke.blended));
        else
            paint_raster(tile, stamp, x, y, &stroke);
        work += stamp->warp ? WARP_WORK : 1;
    }
    return work;
}

void SIMD(kernel_warp)(const Raster *to, const Warp *warp, uint32_t tint)
{
    const Sampler sampler = sampler_at(warp, warp->bounds.x, warp->bounds.y);
    for (int y = 0; y < to->height; y++) {
        for (int x = 0; x < to->width; x += LANES) {
            Taps taps;
            find_taps(&taps, &sampler, x, y);
            const Pixels pixels = sample(&sampler, &taps, warp->filtered);
            store(raster_row(to, y) + x, multiply(pixels, (Pixels){0} + tint));
        }
    }
}

void SIMD(kernel_mix)(Tile *tile, const Tile *other, int share)
{
    const Pixels shares = shares_from_second_bytes((Pixels){0} + ((uint32_t)share << 8));
    uint32_t *pixels = (uint32_t *)tile;
    for (int i = 0; i < TILE_WIDTH * TILE_HEIGHT; i += LANES)
        store(pixels + i, mix(load((const uint32_t *)other + i), load(pixels + i), shares, 128));
}
