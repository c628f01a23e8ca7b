#pragma once

#include "show/loader.h"
#include "show/sprite.h"

/* `model` has its `file.size`, `file.fit`, `loop` and `volume`. NULL after reporting why not. */
Sprite *video_sprite(Loader *loader, const char *path, const Sprite *model, Origin origin);
