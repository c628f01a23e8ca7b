/*
 * Art is used in two steps. An ArtLoader *opens* it: learns sizes and timing from the headers of
 * its files. An ArtPainter later *paints* it, from those files, at some panel's scale.
 */
#pragma once

#include "art/painter.h"

typedef struct ArtLoader ArtLoader;

/* `budget_bytes` is stage.art_megabytes. */
ArtLoader *art_loader_new(uint64_t budget_bytes);
/* What it opened outlives it. */
void art_loader_free(ArtLoader *loader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArtLoader, art_loader_free)

/* An SVG may use the pictures and fonts in this folder. */
void art_loader_set_show_folder(ArtLoader *loader, const char *folder);
/* Has it read headers with the helper of another painter, which must outlive it. */
void art_loader_borrow_painter(ArtLoader *loader, ArtPainter *painter);
/* Its own, at a scale of 1. */
ArtPainter *art_loader_painter(ArtLoader *loader);
/* The paths, borrowed, of every picture that it has opened and of the files that those use. */
GPtrArray *art_loader_list_files(ArtLoader *loader);
/* Refuses one picture that would be past the budget by itself. `name` starts the error. */
bool art_loader_admit(const ArtLoader *loader, const char *name, double pixels, GError **error);
