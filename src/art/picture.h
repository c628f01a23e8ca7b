#pragma once

#include "base/geometry.h"

/* Premultiplied 0xAARRGGBB, upright, rows packed. The pixels come from g_malloc. */
typedef struct {
    int width, height;
    uint32_t *pixels;
} Picture;

/* All clear. */
Picture *picture_new(int width, int height);
void picture_free(Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_free)

bool picture_save_png(const Picture *picture, const char *path, GError **error);
