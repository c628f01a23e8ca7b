#pragma once

#include "art/painter.h"
#include "art/picture.h"

/*
 * Black on white with its quiet zone, `size` stage pixels across, each module a whole number of
 * screen pixels. An empty string gives a clear picture. Fails if the code cannot fit.
 */
Picture *qr_paint(const char *string, Extent size, const ArtPainter *painter, GError **error);
