/* One baked show's use of one piece of art: why it holds it, and its own copy of the result. */
#pragma once

#include "player/art_cache.h"
#include "player/captions.h"

typedef struct {
    Image *image;      /* NULL while it is late or has failed */
    Extent size;       /* of the image */
    float enlargement; /* at which it is to be drawn */
    bool sets_size;    /* the figure is as large as this image, whatever its sprite measured */
    bool is_video;
    const Caption *tiled; /* if not NULL, its tiles are drawn, of which `image` is the first */
} BakedFrame;

typedef struct {
    Art *art; /* NULL if it has a caption */
    Caption *caption;
    BakedFrame frame;
    MapView *map;
    size_t bytes;
    bool held;
    bool listed;         /* among the slots that some recent frame wanted */
    bool overdue;        /* the show has stopped waiting for it */
    uint64_t plan;       /* the last plan that had it for its own scene */
    uint64_t ahead;      /* the last plan that had it at all */
    uint64_t pass;       /* the last pass that wanted it */
    uint64_t used_frame; /* for a live file: the last frame that showed it, from 1 */
    int64_t review_usec;
    /* For what a live sprite says: that sprite, which frees it, and the words. */
    struct BakedSprite *said_by;
    char *text;
} Slot;

/* Takes `recipe`. */
Slot slot_make(Recipe recipe, float enlargement, bool sets_size);
void slot_finish(Slot *slot);
/* Takes `recipe`, which may be the same again. No frame may be using its image. */
void slot_replace(Slot *slot, Recipe recipe);

void slot_hold(Slot *slot, Urgency urgency);
void slot_release(Slot *slot);
/* For a slot that is held: takes in what has been baked. A failure is looked into now and then. */
ArtState slot_fetch(Slot *slot);

static inline bool slot_is_ready(const Slot *slot)
{
    return slot->frame.image || slot->map;
}

/* How often a frame should be tried while it lacks some of its art. */
#define SLOT_REVIEW_USEC (G_USEC_PER_SEC / 4)
