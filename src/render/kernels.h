/* The loops over pixels and masks. Those under simd/ are compiled once for each instruction set. */
#pragma once

#include "base/surface.h"
#include "render/layout.h"

/* In a set of spans, bit 2r is the left half of row r. */
typedef uint64_t Spans;
#define SPANS_ALL UINT64_MAX
#define SPANS_LEFT UINT64_C(0x5555555555555555)

/* The left span of each row that has either. */
static inline Spans spans_rows(Spans spans)
{
    return (spans | spans >> 1) & SPANS_LEFT;
}

/* A raster as seen from a tile. The tile's corner may lie outside it, so it is not a pointer. */
typedef struct {
    uintptr_t corner;
    ptrdiff_t stride_bytes;
} PixelSource;

static inline const uint32_t *source_row(PixelSource source, size_t y)
{
    return (const uint32_t *)(source.corner + y * source.stride_bytes);
}

/* What can be seen of one stamp in one tile. */
typedef struct {
    Spans copied;       /* nothing behind these shows, or would if it were not faded */
    Spans blended;      /* the rest */
    PixelSource source; /* unless it is warped */
    uint32_t next;      /* the stroke in front; 0 if none */
    uint16_t columns;   /* a bit for each that lies within the stamp */
    Manner manner : 16;
    const Stamp *stamp;
} Stroke;

/* What a culler knows of one tile. All zero until the first stamp comes. */
typedef struct {
    _Alignas(CACHE_LINE_BYTES) uint16_t covered[TILE_HEIGHT]; /* a bit a pixel */
    Spans settled;                                            /* covered, or not to be drawn */
    Spans touched;                                            /* by any stroke */
    Spans fronts;                                             /* touched by any but the hindmost */
    uint64_t hash;                                            /* of the stamps that show */
    uint32_t hindmost;                                        /* stroke */
} TileCover;

/* Takes one region's stamps from front to back, and keeps the strokes that are not hidden. */
typedef struct {
    TileCover tiles[REGION_TILES];
    uint64_t open_tiles; /* those with spans still to settle */
    uint64_t used_tiles; /* all others are zero */
    const Layout *layout;
    int region;
    Rect area;
    Stroke *strokes; /* the first stands for none, and is all zero */
    uint32_t stroke_count;
} Culler;

typedef struct {
    _Alignas(CACHE_LINE_BYTES) uint32_t pixels[TILE_HEIGHT][TILE_WIDTH];
    /* Rows that show just the hindmost stroke are not copied here, but go straight to the screen.
     */
    Spans borrowed;
    PixelSource lender;
} Tile;

static inline uint32_t *tile_span(Tile *tile, size_t span)
{
    return (uint32_t *)tile + span * SPAN_WIDTH;
}

static inline const uint32_t *tile_row(const Tile *tile, unsigned y)
{
    return tile->borrowed >> 2 * y & 1 ? source_row(tile->lender, y) : tile->pixels[y];
}

#define MIX_WHOLE 256

typedef struct {
    const char *name;
    bool (*is_opaque)(const Raster *raster);
    void (*find_masks)(const Raster *raster);
    /* Fills `to` with the warp's bounds. */
    void (*warp)(const Raster *to, const Warp *warp, uint32_t tint);

    /* Passes the stamps from `end` - 1 down to `first` through the culler. */
    void (*cull)(Culler *culler, int first, int end);
    /* Asks memory for the pixels of a tile that will be painted soon. */
    void (*fetch)(const Culler *culler, int index);
    /* Paints one tile while it fetches another, if `ahead` < REGION_TILES. */
    void (*paint)(const Culler *culler, int index, Tile *tile, int ahead);
    /* `tile` becomes `share` / MIX_WHOLE of itself, neither none nor all, and the rest of `other`.
     */
    void (*mix)(Tile *tile, const Tile *other, int share);
    /* Writes rows of `count` tiles side by side, the first at (x, y). Counts the pixels. */
    int (*emit)(const Surface *surface, int x, int y, const Tile *tiles, const Spans *rows,
                int count);
    /* Makes what this thread has emitted visible to others. */
    void (*flush)(void);
} Kernels;

/* Those that this processor can run, best first. The list ends with NULL. */
const Kernels *const *kernels_available(void);
/* The best, or those named by the environment variable DIORAMA_SIMD. */
const Kernels *kernels_choose(void);
