/* The cells of a tile layer, in each of the encodings that Tiled writes. */
#pragma once

#include "map/tiled_file.h"

/*
 * The `count` tile numbers in the data of `holder`, which is `layer` or one of its chunks; NULL if
 * there are more or fewer. Never unpacks more than that.
 */
uint32_t *tiled_data_decode(TiledNode layer, TiledNode holder, size_t count);
