/* The presets `place`, `crowd` and `rain`, as settings of one emitter. */
#pragma once

#include "show/read_layer.h"

/* `space` is the layer's viewport, or the map that it stands on. */
void emitter_make(Loader *loader, const LayerSpec *spec, Extent space, Emitter *emitter);
