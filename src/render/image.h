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

/*
 * An opaque image in the caller's memory, which is aligned to a cache line, and which it gives back
 * with `release`. It covers `part` of an upright picture of `size`. Fill its pixels, already
 * turned, before it is drawn.
 */
Image *image_new_in(void *memory, Size size, Rect part, Rotation rotation, GDestroyNotify release,
                    void *release_data);
/* The memory that this needs, for a part of that size once turned. */
size_t image_opaque_bytes(Size size);
uint32_t *image_pixels(Image *image, int *stride);

/* The memory that its pixels take. */
size_t image_bytes(const Image *image);
/* The size of the picture that it was baked from. */
Size image_size(const Image *image);
/* A copy of part of that picture. `rotation` is the one that it was baked with. */
Picture *image_cut(const Image *image, Rect part, Rotation rotation);
