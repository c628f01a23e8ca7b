/* Aseprite and TexturePacker JSON: named frames on one or more pictures. */
#pragma once

#include "art/cutout.h"
#include "art/loader.h"

typedef struct Atlas Atlas;

/* Its pictures belong to `loader`. */
Atlas *atlas_load(ArtLoader *loader, const char *path, GError **error);
void atlas_free(Atlas *atlas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Atlas, atlas_free)

/*
 * Appends the Cutouts that `tag` names: an animation, a frame, or the numbered frames that start
 * with it. With no tag, every frame. Numbered frames are also sought on the other sheets
 * of a pack.
 */
bool atlas_select(const Atlas *atlas, ArtLoader *loader, const char *tag, GArray *cutouts,
                  GError **error);
