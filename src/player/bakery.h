/* Bakes a show's sprites, on every core. */
#pragma once

#include "player/costume.h"

/*
 * Fills in `costumes`, by Sprite.index; finish them all, even after a problem. Texts and QR codes
 * go on using `painter`.
 */
void bakery_bake(const Show *show, ArtPainter *painter, Rotation rotation, Costume *costumes,
                 Problems *problems);
