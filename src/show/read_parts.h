/* An object that is made of several sprites. */
#pragma once

#include "show/read_sprite.h"

struct PartSpec {
    SpriteUse sprite;
    Point at;
    const Formula *visible;
};

ValueReader read_parts; /* SpriteUse */

/* Gives a state that is otherwise complete its parts, and the size and anchor of their outline. */
void parts_attach(Loader *loader, const SpriteUse *use, State *state);
