/* What a loader offers the rest of this folder. */
#pragma once

#include "art/atlas.h"
#include "art/clip.h"

/* The loader holds these. Each file is opened once, however its path is spelled. */
Original *art_loader_file(ArtLoader *loader, const char *path, GError **error);
const Atlas *art_loader_atlas(ArtLoader *loader, const char *path, GError **error);

/* The caller holds these. */
Original *art_loader_open_svg(ArtLoader *loader, const char *markup, GError **error);
Original *art_loader_open_pixels(ArtLoader *loader, const Picture *picture);

/* Clips by a description of their ClipSpec. */
GHashTable *art_loader_clips(ArtLoader *loader);
