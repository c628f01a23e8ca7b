#pragma once

#include <stdbool.h>
#include <stdint.h>

/* 0xAARRGGBB, not premultiplied. */
typedef uint32_t Color;

#define COLOR_WHITE 0xffffffffU
#define COLOR_BLACK 0xff000000U
#define COLOR_CLEAR 0x00000000U

/* "#rgb", "#rgba", "#rrggbb", "#rrggbbaa" or a CSS name, in any letter case. */
bool color_parse(const char *text, Color *color);
/* Channel by channel, as a tint does. */
Color color_multiply(Color a, Color b);
