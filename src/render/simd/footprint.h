/* The pixels of a warped stamp that may show, and that are surely opaque, as masks for tiles. */
#pragma once

#include "render/simd/vector.h"

/* For LANES rows, the part of each that a shape covers. It is empty where `left` is the greater. */
typedef struct {
    Floats left, right;
} Chords;

/* A column in each row of a region: its tile, and the bits from it to that tile's right edge. */
typedef struct {
    Shorts tiles[LINE_VECTORS];
    Words bits[LINE_VECTORS];
} Edge;

typedef struct {
    Edge first, end;
} Edges;

INLINE Chords band_chords(Band band, Floats y)
{
    const Floats middle = band.start + band.slope * y;
    return (Chords){middle - band.reach, middle + band.reach};
}

INLINE Chords common_chords(Chords a, Chords b)
{
    return (Chords){greater(a.left, b.left), lesser(a.right, b.right)};
}

INLINE Chords rectangle_chords(const Footprint *footprint, Floats y)
{
    return common_chords(band_chords(footprint->bands[0], y), band_chords(footprint->bands[1], y));
}

/* A row that misses the circle has a chord of no length. */
INLINE Chords circle_chords(const Footprint *footprint, Floats y)
{
    const Floats across = y - footprint->centre.y;
    const Floats reach = square_roots(
        greater((footprint->radius - across) * (footprint->radius + across), (Floats){0}));
    return (Chords){footprint->centre.x - reach, footprint->centre.x + reach};
}

/* Both, where they meet; otherwise the longer. */
INLINE Chords joined_chords(Chords a, Chords b)
{
    const Chords common = common_chords(a, b);
    const Ints meet = common.left <= common.right;
    const Ints a_longer = a.right - a.left > b.right - b.left;
    return (Chords){
        choose_floats(meet, lesser(a.left, b.left), choose_floats(a_longer, a.left, b.left)),
        choose_floats(meet, greater(a.right, b.right), choose_floats(a_longer, a.right, b.right))};
}

/* The first column past each of 2 × LANES places, counted from the region's `left`. */
INLINE void set_edge(Edge *edge, int index, Floats upper, Floats lower, int left)
{
    Ints columns[2], bits[2];
    UNROLLED
    for (int i = 0; i < 2; i++) {
        const Floats within = greater((i ? lower : upper) - (float)(left - 1), (Floats){0});
        columns[i] = __builtin_convertvector(lesser(within, (Floats){0} + REGION_WIDTH), Ints);
        /* Minus a power of two, made as a float: not every processor can shift lanes apart. */
        bits[i] =
            __builtin_convertvector(-(Floats)(((columns[i] & (TILE_WIDTH - 1)) + 127) << 23), Ints);
    }
    edge->tiles[index] = (Shorts)(narrow_to_words(columns[0], columns[1]) / TILE_WIDTH);
    edge->bits[index] = narrow_to_words(bits[0], bits[1]);
}

INLINE void find_edges(Edges *edges, const Footprint *footprint, Rect area, bool opaque)
{
    for (int i = 0; i < LINE_VECTORS; i++) {
        Chords chords[2];
        UNROLLED
        for (int half = 0; half < 2; half++) {
            const Floats y = __builtin_convertvector(
                (Ints)LANE_NUMBERS + (area.y + (2 * i + half) * LANES), Floats);
            const Chords rectangle = rectangle_chords(footprint, y);
            const Chords circle = circle_chords(footprint, y);
            chords[half] =
                opaque ? joined_chords(rectangle, circle) : common_chords(rectangle, circle);
        }
        set_edge(&edges->first, i, chords[0].left, chords[1].left, area.x);
        set_edge(&edges->end, i, chords[0].right, chords[1].right, area.x);
    }
}

INLINE Words bits_from_edge(const Edge *edge, int index, int16_t tile)
{
    return (Words)(edge->tiles[index] < tile) |
           ((Words)(edge->tiles[index] == tile) & edge->bits[index]);
}

/* The masks of one vector of a tile's rows. */
INLINE Words bits_between(const Edges *edges, int index, size_t tile)
{
    return bits_from_edge(&edges->first, index, (int16_t)tile) &
           ~bits_from_edge(&edges->end, index, (int16_t)tile);
}
