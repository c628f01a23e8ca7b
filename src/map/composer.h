/*
 * Draws any part of a map on a *canvas*: the map at a scale at which its cells are whole pixels,
 * so that they meet exactly. The origin of the canvas is map pixel (0, 0).
 */
#pragma once

#include "map/model.h"

typedef struct Composer Composer;

/* Paints the map's tiles at the canvas scale that best suits a screen with `screen_scale`. */
Composer *composer_new(const TileMap *map, ArtScale screen_scale, GError **error);
void composer_free(Composer *composer);

/* Canvas pixels to a map pixel. */
Point composer_scale(const Composer *composer);
/* Nothing is drawn outside this. */
Rect composer_bounds(const Composer *composer);

/*
 * NULL if nothing is there. Adds the animated stamps that it draws to `animated`, an array of
 * StampId, unless they are in it.
 */
Picture *composer_draw(const Composer *composer, Rect area, int64_t time_usec, GArray *animated);
