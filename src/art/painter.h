/*
 * Art is used in two steps. An ArtLoader *opens* it: reads the files, learns sizes and timing and
 * keeps the compressed bytes. An ArtPainter later *paints* it at some panel's scale. So a new
 * screen needs no file, and no decoded original stays in memory.
 */
#pragma once

#include <glib.h>

#include "base/geometry.h"

typedef struct ArtLoader ArtLoader;

/* Art that would decode to more than `budget_bytes` in all is refused before it is decoded. */
ArtLoader *art_loader_new(uint64_t budget_bytes);
/* What it opened outlives it. */
void art_loader_free(ArtLoader *loader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArtLoader, art_loader_free)
/* Counts a picture that is not a clip's against the budget. `name` starts the error. */
bool art_loader_spend(ArtLoader *loader, const char *name, uint64_t pixels, GError **error);

typedef struct {
    float x, y;  /* screen pixels to a stage pixel */
    bool smooth; /* false: enlarge with crisp pixels */
} ArtScale;

/* One thread uses it at a time; it may be handed from one to another. */
typedef struct ArtPainter ArtPainter;

ArtPainter *art_painter_new(ArtScale scale);
void art_painter_free(ArtPainter *painter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArtPainter, art_painter_free)

ArtScale art_painter_scale(const ArtPainter *painter);
/* A size on the stage in whole screen pixels, at least one each way. Refuses an absurd one. */
bool art_painter_measure(const ArtPainter *painter, Extent extent, Size *size, GError **error);
/* Where its users leave what they painted for one another: GBytes, by a name from g_malloc. */
GHashTable *art_painter_shelf(ArtPainter *painter);
/* Lets go of its shelf, and of the sheets that it keeps between frames. Fonts stay warm. */
void art_painter_trim(ArtPainter *painter);
