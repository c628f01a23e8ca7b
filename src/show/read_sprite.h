#pragma once

#include "show/formulas.h"

/* A sprite as written. The anchor is apart, so that sprites that differ only in it are one. */
typedef struct {
    Sprite *sprite; /* NULL: none, or one that could not be read */
    bool anchor_given;
    Point anchor;
    FormulaSpan formulas; /* of a named one */
} SpriteUse;

ValueReader read_sprite; /* SpriteUse: a name, a path or a group */

/* Before anything that may name one. */
void read_named_sprites(Loader *loader);
