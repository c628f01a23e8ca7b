/* The plain scalar painter that the renderer must match: every pixel of every item, in order. */
#pragma once

#include "render/draw_list.h"

/* Bakes a copy of `picture` and remembers the original, until oracle_forget_images. */
Image *oracle_bake(Picture *picture, Rotation rotation);
void oracle_forget_images(void);

/* The frame as the panel shows it. Its images come from oracle_bake. */
Picture *oracle_paint(const DrawList *list, Panel panel);
Picture *oracle_turn(const Picture *picture, Rotation rotation);
