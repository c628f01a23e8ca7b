#pragma once

#include <stdint.h>

/* 0xAARRGGBB, not premultiplied. */
typedef uint32_t Color;

#define COLOR_WHITE 0xffffffffU
#define COLOR_BLACK 0xff000000U
#define COLOR_CLEAR 0x00000000U
