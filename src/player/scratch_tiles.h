/* Draws scratched pictures as tiles, so that a stroke costs only the few tiles that it crosses. */
#pragma once

#include "render/draw_list.h"
#include "world/scratches.h"

typedef struct ScratchTiles ScratchTiles;

ScratchTiles *scratch_tiles_new(void);
void scratch_tiles_free(ScratchTiles *tiles);

typedef struct {
    uint64_t id; /* the object's */
    const Scratches *scratches;
    Box outline; /* where the picture lies about the object's anchor, in the object's own pixels */
    Rotation rotation;
} Scratched;

/* Adds `item` to the list, less what has been rubbed off. The images last until the next sweep. */
void scratch_tiles_add(ScratchTiles *tiles, DrawList *list, DrawItem item,
                       const Scratched *scratched);

/* Before each frame: forgets the pictures that the last one did not show. */
void scratch_tiles_sweep(ScratchTiles *tiles);
