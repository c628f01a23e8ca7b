/* The limits of the language itself. The manual states them too. */
#pragma once

#include "base/limits.h"

#define LIMIT_NESTING 32         /* brackets inside brackets */
#define LIMIT_STATES 1024        /* of one actor */
#define LIMIT_CAST_SIZE 250000   /* states and their actions, once for each layer that uses them */
#define LIMIT_MISTAKES 1000      /* reported at once */
#define LIMIT_SPRITE_FILES 16384 /* in one sprite */
#define LIMIT_OPENINGS 1024      /* in a week */
#define LIMIT_TABLES 64
#define LIMIT_EACH_LAYERS 256
#define LIMIT_WATCHERS 32      /* tests in one on_change */
#define LIMIT_PARTS 64         /* of one object */
#define LIMIT_SETTLED_ITEMS 64 /* of a kind, in one state's lists that hold formulas */
#define LIMIT_FONT_SIZE 4096
#define LIMIT_SCALE 1000
#define LIMIT_RATE 1e5 /* arrivals a second on one layer */
#define LIMIT_WEIGHT 1e12
#define LIMIT_SECONDS 1e9       /* any time */
#define LIMIT_DISTANCE 1e7      /* any coordinate, speed or angle */
#define LIMIT_WHOLE_NUMBER 1e15 /* exact in a double */
