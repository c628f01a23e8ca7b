/*
 * Turns Tiled's tile numbers into arts. A tileset or a picture is read when one of its tiles is
 * first asked for, so those that the map never uses may be missing.
 */
#pragma once

#include "map/model.h"
#include "map/tiled_file.h"

typedef struct TiledTiles TiledTiles;

TiledTiles *tiled_tiles_new(TileMap *map, ArtLoader *loader);
void tiled_tiles_free(TiledTiles *tiles);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiledTiles, tiled_tiles_free)

/* The bits above these hold the flips. */
#define TILED_GID_MASK 0x0fffffffU

typedef struct {
    TileArtId art; /* TILE_ART_NONE after a failure */
    Extent size;   /* of its picture */
    TiledNode tileset;
} TiledTile;

/* `owner` is the map or the template whose tilesets `gid` counts in. `user` takes the blame. */
TiledTile tiled_tiles_find(TiledTiles *tiles, TiledNode owner, uint32_t gid, TiledNode user);

/* Where the picture of a tile goes when it is drawn to fill `box`. */
Box tiled_tile_fit(const TiledTile *tile, Box box, uint32_t gid);

/* The whole of the picture that `node` names. */
TileArtId tiled_tiles_image(TiledTiles *tiles, TiledNode node);

/* Art of one frame, which is all of `sheet`. */
TileArtId tiled_tiles_still(TiledTiles *tiles, int sheet, Size size, TiledNode user);

/* A place or a distance on the map. */
static inline float tiled_pixels(TiledNode node, const char *key, float fallback)
{
    return (float)tiled_number(node, key, fallback, -MAP_MAX_PIXELS, MAP_MAX_PIXELS);
}
