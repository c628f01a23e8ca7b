/* A map as seen on one panel: baked in chunks around the camera. */
#pragma once

#include "map/tilemap.h"
#include "render/draw_list.h"

typedef struct MapView MapView;

/* Paints every tile that the map uses, so nothing can fail later. `map` must outlive it. */
MapView *map_view_new(const TileMap *map, ArtPainter *painter, Rotation rotation, GError **error);
void map_view_free(MapView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MapView, map_view_free)

/*
 * Adds what shows inside the clip of the list's last group, with the map's top left corner at
 * screen pixel (`x`, `y`). The images stay valid until the next call, or for as long as the caller
 * holds a reference. Returns the show time at which an animated tile in view next changes, or
 * USEC_NEVER.
 */
int64_t map_view_emit(MapView *view, int x, int y, int64_t time_usec, DrawList *list);

/* Lets go of the baked chunks, when the map's scene is left. */
void map_view_rest(MapView *view);

typedef struct {
    uint64_t baked; /* chunks, ever */
    int held;       /* now */
} MapViewCounts;

MapViewCounts map_view_counts(const MapView *view);
