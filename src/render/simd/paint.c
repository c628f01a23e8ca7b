/* Paints a tile's strokes from back to front. */
#include "render/simd/sampler.h"
#include "render/simd/simd.h"

/* A step paints one span, or both of a row where a vector is that wide. */
#define STEP_PIXELS MAX(SPAN_WIDTH, LANES)
#define STEP_VECTORS (STEP_PIXELS / LANES)

/* How many plain strokes a warped one costs. */
#define WARP_WORK 8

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

INLINE const uint32_t *source_pixels(Source source, int step)
{
    return source.pixels + (source.corner + (step >> 1) * source.stride + step_x(step));
}

INLINE void copy_steps(Tile *tile, Source source, Spans steps)
{
    for (; steps; steps &= steps - 1) {
        const int step = __builtin_ctzll(steps);
        const uint32_t *from = source_pixels(source, step);
        UNROLLED
        for (int i = 0; i < STEP_PIXELS; i += LANES)
            store(step_pixels(tile, step) + i, load(from + i));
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

INLINE void warp_steps(Tile *tile, const Sampler *sampler, Spans steps, const uint32_t *columns,
                       uint32_t tint, bool filtered)
{
    for (; steps; steps &= steps - 1) {
        const int step = __builtin_ctzll(steps);
        UNROLLED
        for (int i = 0; i < STEP_PIXELS; i += LANES) {
            const int x = step_x(step) + i;
            const Pixels over = sample(sampler, x, step >> 1, filtered) & load(columns + x);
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
    const Raster *raster = stamp->raster;
    const Source source = {
        raster->pixels, (ptrdiff_t)(y - stamp->y) * raster->stride + x - stamp->x, raster->stride};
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

int SIMD(kernel_paint)(const Sieve *sieve, int index, Tile *tile)
{
    const int x = sieve->area.x + index * TILE_WIDTH;
    const int y = sieve->area.y;
    const Stamp *stamps = sieve->layout->stamps;
    int work = 0;
    for (uint32_t next = sieve->hindmost[index]; next;) {
        const Stroke stroke = sieve->strokes[next];
        const Stamp *stamp = &stamps[stroke.stamp];
        next = stroke.next;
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
            const Pixels pixels = sample(&sampler, x, y, warp->filtered);
            store(raster_row(to, y) + x, multiply(pixels, (Pixels){0} + tint));
        }
    }
}

void SIMD(kernel_mix)(Tile *tile, const Tile *other, int share)
{
    const Words shares = (Words){0} + (uint16_t)share;
    for (int i = 0; i < TILE_WIDTH * TILE_HEIGHT; i += LANES) {
        const Words from = (Words)load((const uint32_t *)other + i);
        const Words to = (Words)load((uint32_t *)tile + i);
        const Words even = between(from & 0xff, to & 0xff, shares) + 128;
        const Words odd = between(from >> 8, to >> 8, shares) + 128;
        store((uint32_t *)tile + i, (Pixels)(even >> 8 | (odd & 0xff00)));
    }
}
