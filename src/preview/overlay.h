/* Messages over the picture. */
#pragma once

#include "art/picture.h"
#include "base/color.h"

typedef enum {
    OVERLAY_TOP,
    OVERLAY_BOTTOM,
} OverlayEdge;

/* Text on a band along one edge. It is laid out again only when the text or the width changes. */
typedef struct {
    OverlayEdge edge;
    Color background;
    char *text;
    Picture *band;
    struct ArtPainter *painter;
} Overlay;

void overlay_finish(Overlay *overlay);
void overlay_draw(Overlay *overlay, const char *text, Picture *picture);
