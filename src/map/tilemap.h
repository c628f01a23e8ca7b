/* A tile map, opened but not painted. Map pixels count from the top left of its bounding box. */
#pragma once

#include "art/clip.h"

typedef struct TileMap TileMap;

typedef enum {
    PROJECTION_ORTHOGONAL,
    PROJECTION_ISOMETRIC,
} Projection;

typedef struct {
    const char *const *rows; /* NULL-terminated, ASCII, all one length */
    const Clip *tiles[128];  /* by letter, NULL for an empty cell; they must outlive the map */
    Size cell;               /* 0: the size of the first tile */
    Projection projection;
} TileCells;

/* A Tiled map, TMX or JSON. */
TileMap *tilemap_open(ArtLoader *loader, const char *path, GError **error);
TileMap *tilemap_from_cells(const TileCells *cells, GError **error);
void tilemap_free(TileMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TileMap, tilemap_free)

Extent tilemap_size(const TileMap *map);

/* The background colour that a Tiled map names, for its scene to default to; else COLOR_CLEAR. */
Color tilemap_background(const TileMap *map);
