/* One sprite, baked for a panel: a clip's frames, or what a text or QR code has lately said. */
#pragma once

#include "base/panel.h"
#include "render/image.h"
#include "world/world.h"

typedef struct {
    Image *image;
    Extent size; /* in screen pixels */
    char *text;
    uint64_t last_frame; /* in which this text was wanted */
} BakedFrame;

typedef struct {
    const Sprite *sprite;
    ArtPainter *painter;
    Rotation rotation;
    BakedFrame *frames;
    int frame_count;
    int latest;           /* the frame last wanted */
    bool differs_by_user; /* each object that wears it may say something else */
} BakedSprite;

/* `sprite` must outlive it, and so must a text's or QR code's painter. Finish it even on failure.
 */
bool baked_sprite_init(BakedSprite *baked, const Sprite *sprite, ArtPainter *painter,
                       Rotation rotation, GError **error);
/* Shares the images of another sprite with the same clip. */
void baked_sprite_init_like(BakedSprite *baked, const Sprite *sprite, const BakedSprite *twin);
void baked_sprite_finish(BakedSprite *baked);

/*
 * For a text or QR figure in frame number `frame`, counted from 1. The image lasts through that
 * frame; the BakedFrame, until the next call.
 */
const BakedFrame *baked_sprite_text_frame(BakedSprite *baked, const World *world,
                                          const Figure *figure, uint64_t frame);

/* Whether what a text or QR code says can change. */
