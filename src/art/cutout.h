/* Where one frame of a clip comes from. */
#pragma once

#include "art/original.h"

typedef struct {
    Original *original; /* borrowed; NULL in the helper */
    int original_frame;
    Size size;             /* of the frame, with the clear margins that an atlas trims off */
    Rect content;          /* where the original's pixels lie in the frame; may overhang it */
    int x, y;              /* their top left corner in the original */
    bool turned;           /* the original holds them a quarter turn clockwise */
    int64_t duration_usec; /* 0 if it has no timing of its own */
    Fit fit;
} Cutout;

/* One whole frame of an original. */
static inline Cutout cutout_whole(Original *original, int frame)
{
    return (Cutout){
        .original = original,
        .original_frame = frame,
        .size = original->size,
        .content = {0, 0, original->size.width, original->size.height},
        .duration_usec = original->frame_count > 1 ? original->durations_usec[frame] : 0,
    };
}

/* How the helper is to paint a cutout. It is sent as it lies in memory. */
typedef struct {
    Cutout cutout;
    Size original_size; /* as it was when the show was loaded */
    Extent on_stage;
    Size size;
    bool smooth;
    bool shares_source; /* other frames are cut from the same file, so it is worth keeping */
} CutoutOrder;
