/* A layer's `each`, and the keys that go with it. */
#pragma once

#include "show/read_layer.h"

/* NULL for a layer that has none, and after reporting a mistake. */
const Each *read_each(Loader *loader, const LayerSpec *spec);
