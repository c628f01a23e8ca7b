/* A picture made ready to draw on a panel with one rotation. Immutable. */
#pragma once

#include "art/picture.h"
#include "base/panel.h"

typedef struct Image Image;

/* Takes `picture`. Any thread may bake, and any may drop a reference. */
Image *image_bake(Picture *picture, Rotation rotation);
Image *image_ref(Image *image);
void image_unref(Image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_unref)

/* The memory that its pixels take. */
size_t image_bytes(const Image *image);
/* The size of the picture that it was baked from. */
Size image_size(const Image *image);
/* A copy of part of that picture. `rotation` is the one that it was baked with. */
Picture *image_cut(const Image *image, Rect part, Rotation rotation);
