#pragma once

#include "show/formulas.h"

typedef struct PartSpec PartSpec;

/* A sprite as written. The anchor is apart, so that sprites that differ only in it are one. */
typedef struct {
    Sprite *sprite; /* NULL: none, or one that could not be read */
    bool anchor_given;
    Point anchor;
    Color live_color;      /* as in State */
    FormulaSpan formulas;  /* of a named one */
    const PartSpec *parts; /* if there are any, `sprite` is only that of the first */
    int part_count;
} SpriteUse;

ValueReader read_sprite; /* SpriteUse: a name, a path or a group */

/* Before anything that may name one. */
void read_named_sprites(Loader *loader);
