#pragma once

#include "show/read_layer.h"

ValueReader read_tiles;  /* TileCells.tiles */
ValueReader read_camera; /* CameraSpec */

/* Gives a layer its map, which stays NULL after a mistake, and its camera, all but `follow`. */
void map_open(Loader *loader, const LayerSpec *spec, Layer *layer);
