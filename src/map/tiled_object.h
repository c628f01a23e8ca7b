/* The objects of a Tiled map that can be seen: tiles and text. */
#pragma once

#include "map/tiled_tiles.h"

typedef struct {
    TiledNode root;
    TileMap *map;
    TiledTiles *tiles;
    ArtPainter *painter; /* at a scale of 1 */
    double text_pixels;  /* painted so far */
} TiledObjects;

/* False after a failure, and for what is not drawn: points and shapes only mark places. */
bool tiled_object_read(TiledObjects *objects, TiledNode node, Prop *prop);
