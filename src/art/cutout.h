/* Where one frame of a clip comes from. */
#pragma once

#include "art/painter.h"
#include "art/source.h"

typedef struct {
    Source *source; /* borrowed */
    int source_frame;
    Size size;             /* of the frame, with the clear margins that an atlas trims off */
    Rect content;          /* where the source's pixels lie in the frame; may overhang it */
    int x, y;              /* their top left corner in the source */
    bool turned;           /* the source holds them a quarter turn clockwise */
    int64_t duration_usec; /* 0 if it has no timing of its own */
} Cutout;

/* One whole frame of a source. */
Cutout cutout_whole(Source *source, int frame);

/* Cut out first and scaled afterwards, so that its neighbours on a sheet never bleed into it. */
Picture *cutout_paint(const Cutout *cutout, Extent on_stage, ArtPainter *painter, GError **error);
