/* Small maps to test with, and pictures of them through the real renderer. */
#pragma once

#include "../support/support.h"
#include "map/map_view.h"

/* Behind every picture. No test tile has this colour. */
#define MAP_RIG_BACKGROUND 0xffff00ffU
#define MAP_RIG_SAME_SIZE ((ArtScale){1, 1, true})

/*
 * A group set-up, which writes these in the scratch folder:
 *   tiles.png   64x32, opaque, with no two pixels alike
 *   spaced.png  37x37, likewise
 *   tree.png    12x40, with a clear corner and a translucent edge
 *   diamond.png 64x16, two 32x16 diamonds that tile exactly
 */
int map_rig_set_up(void **state);
/* The colour that tiles.png and spaced.png have at a pixel. */
Color map_rig_color(int x, int y);

/* GRID and LAYER are 3x2 cells of 16x16 pixels. */
#define TMX(attributes, body)                                                                      \
    "<?xml version='1.0' encoding='UTF-8'?>\n<map version='1.8' " attributes ">\n" body "</map>\n"
#define GRID "orientation='orthogonal' width='3' height='2' tilewidth='16' tileheight='16' "
#define TILESET(body)                                                                              \
    "<tileset firstgid='1' name='set' tilewidth='16' tileheight='16'>"                             \
    "<image source='tiles.png'/>" body "</tileset>\n"
#define LAYER(attributes, csv)                                                                     \
    "<layer name='ground' width='3' height='2' " attributes "><data encoding='csv'>" csv           \
    "</data></layer>\n"

/* Replaces the scratch file "map", and returns its path. */
const char *map_rig_write(const char *text);
TileMap *map_rig_try_open(const char *path, GError **error);
/* These fail the test, where the others would set an error. */
TileMap *map_rig_open(const char *path);
MapView *map_rig_view(const TileMap *map, ArtScale scale);

/* `seen` is in screen pixels from the map's corner. */
Picture *map_rig_shoot(MapView *view, Rect seen, int64_t time_usec);
/* All of the map's bounding box. */
Picture *map_rig_shoot_all(const TileMap *map, ArtScale scale, int64_t time_usec);

static inline Color map_rig_pixel(const Picture *picture, int x, int y)
{
    return picture->pixels[y * picture->width + x];
}

/* How many pixels are more than `tolerance` apart in some channel. The sizes must match. */
int map_rig_count_differences(const Picture *a, const Picture *b, int tolerance);
