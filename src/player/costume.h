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
} Cel;

typedef struct {
    const Sprite *sprite;
    ArtPainter *painter;
    Rotation rotation;
    Cel *cels;
    int cel_count;
    int latest;           /* the cel last wanted */
    bool differs_by_user; /* each object that wears it may say something else */
} Costume;

/* `sprite` must outlive it, and so must a text's or QR code's painter. Finish it even on failure.
 */
bool costume_init(Costume *costume, const Sprite *sprite, ArtPainter *painter, Rotation rotation,
                  GError **error);
/* Shares the images of another sprite with the same clip. */
void costume_init_like(Costume *costume, const Sprite *sprite, const Costume *twin);
void costume_finish(Costume *costume);

/*
 * For a text or QR figure in frame number `frame`, counted from 1. The image lasts through that
 * frame; the Cel, until the next call.
 */
const Cel *costume_say(Costume *costume, const World *world, const Figure *figure, uint64_t frame);

/* Whether what a text or QR code says can change. */
bool sprite_is_live(const Sprite *sprite);
