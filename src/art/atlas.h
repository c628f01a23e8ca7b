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
 * with it. With no tag, every frame.
 */
bool atlas_select(const Atlas *atlas, const char *tag, GArray *cutouts, GError **error);
