/*
 * Paints art at one scale. In diorama it does so by asking a helper process of its own
 * (art/remote.h); in that helper it holds the fonts (art/painter_private.h).
 */
#pragma once

#include <glib.h>

#include "base/geometry.h"

typedef struct {
    float x, y;  /* screen pixels to a stage pixel */
    bool smooth; /* false: enlarge with crisp pixels */
} ArtScale;

/* One thread uses it at a time; it may be handed from one to another. */
typedef struct ArtPainter ArtPainter;

ArtPainter *art_painter_new(ArtScale scale);
/* Its helper is left for the next painter, if there is one soon. */
void art_painter_free(ArtPainter *painter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArtPainter, art_painter_free)
/* Before it is first used: it is not to take over a helper that another has left. */
void art_painter_use_new_helper(ArtPainter *painter);
/* Ends its helper now. Another starts if it is used again. */
void art_painter_end_helper(ArtPainter *painter);
/* Lowers the priority of the calling thread and of the painter's helper, for good. */
void art_painter_give_way(ArtPainter *painter, int niceness);
/* Ends the helper that a painter has left, if any. */
void art_painter_end_spare_helper(void);

ArtScale art_painter_scale(const ArtPainter *painter);
/* Not in the helper, where glyphs are kept at one scale. */
void art_painter_set_scale(ArtPainter *painter, ArtScale scale);
/* How long the helper may take over one picture. */
void art_painter_set_patience(ArtPainter *painter, int seconds);

/* A size on the stage in whole screen pixels, at least one each way. Refuses an absurd one. */
bool art_scale_measure(ArtScale scale, Extent extent, Size *size, GError **error);
bool art_painter_measure(const ArtPainter *painter, Extent extent, Size *size, GError **error);
/* Where its users leave what they painted for one another: GBytes, by a name from g_malloc. */
GHashTable *art_painter_shared(ArtPainter *painter);
