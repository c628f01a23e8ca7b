/* Turns snapshots of the world into what to draw and what can be tapped. */
#pragma once

#include "player/baked_show.h"
#include "player/boxes.h"
#include "player/scratch_tiles.h"

typedef struct {
    DrawList list;
    /* The last frame of the scene before, with a reference on each image, during a cross-fade. */
    DrawList outgoing;
    int outgoing_own_groups; /* those under its overlay */
    const Scene *scene;      /* of `list`; NULL if that is of another show */
    uint64_t scene_serial;
    bool list_is_kept; /* it has a reference on each image */
    ScratchTiles *scratch_tiles;
    Boxes *boxes;
} Composer;

void composer_init(Composer *composer);
void composer_finish(Composer *composer);

/* Before the baked show that it last used goes. The list can still be drawn. */
void composer_forget(Composer *composer);
/* The same, but empties the list. */
void composer_clear(Composer *composer);

/* For a frame that `baked` has begun. Fills the list and `taps`. Returns the show time until which
 * both will hold. */
int64_t composer_compose(Composer *composer, BakedShow *baked, const World *world,
                         const Snapshot *snapshot, TapFrame *taps);
