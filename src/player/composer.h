/* Turns snapshots of the world into what to draw and what can be tapped. */
#pragma once

#include "player/baked_show.h"
#include "player/boxes.h"
#include "player/scratch_tiles.h"

typedef struct {
    DrawList list;
    /* The last frame of the scene before, with a reference on each image, during a cross-fade. */
    DrawList outgoing;
    const Scene *scene; /* of `list`; NULL if its images may be gone */
    uint64_t scene_serial;
    uint64_t frame;
    ScratchTiles *scratch_tiles;
    Boxes *boxes;
} Composer;

void composer_init(Composer *composer);
void composer_finish(Composer *composer);

/* Before the baked show that it last used goes. */
void composer_forget(Composer *composer);

/* Fills the list and `taps`. Returns the show time until which both will hold. */
int64_t composer_compose(Composer *composer, const BakedShow *baked, const World *world,
                         const Snapshot *snapshot, TapFrame *taps);
