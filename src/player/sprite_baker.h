/* Bakes a show's sprites, on every core. */
#pragma once

#include "player/baked_sprite.h"

/*
 * Fills in `sprites`, by Sprite.index; finish them all, even after a problem. Texts and QR codes
 * go on using `painter`.
 */
void sprite_baker_run(const Show *show, ArtPainter *painter, Rotation rotation,
                      BakedSprite *sprites, Problems *problems);
