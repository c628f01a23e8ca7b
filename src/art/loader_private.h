/* What a loader offers the rest of this folder. It holds everything that it returns. */
#pragma once

#include "art/atlas.h"
#include "art/clip.h"

/* Each file is read once, however its path is spelled. */
Source *art_loader_source(ArtLoader *loader, const char *path, GError **error);
const Atlas *art_loader_atlas(ArtLoader *loader, const char *path, GError **error);

/* Clips by a description of their ClipSpec. */
GHashTable *art_loader_clips(ArtLoader *loader);

/*
 * Counts a frame of `pixels` that is cut from `source` against the budget. A source costs its
 * decoded size or that of all the frames cut from it, whichever is more.
 */
bool art_loader_charge(ArtLoader *loader, Source *source, uint64_t pixels, GError **error);
