#pragma once

#include "show/loader.h"

/*
 * Once every actor is cast: lists the sprites that are shown, makes the masks that taps and
 * collisions need, and decodes the art that nothing else will, so that damage in it is reported.
 */
void hit_masks_make(Loader *loader);
