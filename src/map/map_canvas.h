/*
 * Draws any part of a map on a *canvas*: the map at a scale at which its cells are whole pixels,
 * so that they meet exactly. The origin of the canvas is map pixel (0, 0).
 */
#pragma once

#include "map/model.h"

typedef struct MapCanvas MapCanvas;

/* Paints the map's tiles at the canvas scale that best suits the screen that `screen` paints for.
 */
MapCanvas *map_canvas_new(const TileMap *map, ArtPainter *screen, GError **error);
void map_canvas_free(MapCanvas *canvas);

/* Canvas pixels to a map pixel. */
Point map_canvas_scale(const MapCanvas *canvas);
/* Nothing is drawn outside this. */
Rect map_canvas_bounds(const MapCanvas *canvas);

/*
 * NULL if nothing is there. Adds the animated arts that it draws to `animated`, an array of
 * TileArtId, unless they are in it.
 */
Picture *map_canvas_draw(const MapCanvas *canvas, Rect area, int64_t time_usec, GArray *animated);
