/* The layers that lie over every scene. Each scene ends with a copy of them. */
#pragma once

#include "show/loader.h"

/* `overlay` holds them as if it were a scene of its own. */
void overlay_add(Loader *loader, const Scene *overlay, Scene *scene);
