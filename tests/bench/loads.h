/* The shows that the benchmark plays. */
#pragma once

#include "player/player.h"

#define LOAD_FPS 60
#define LOAD_SCREEN ((Size){1920, 1080})

/* The keys that say where each sprite comes from, such as `file = "/a/b.png";`. */
typedef struct {
    char *walker;
    char *packet;
    char *backdrop;
    char *disc; /* NULL for a soft disc of our own */
} LoadArt;

typedef enum {
    LOAD_CROWD,
    LOAD_RAIN,
    LOAD_SPIN,
    LOAD_SCROLL,
    LOAD_SCORE,      /* a crowd under a score that changes every frame */
    LOAD_CROSS_FADE, /* between two crowds */
    LOAD_BALLS,      /* that wander and collide */
    LOAD_DISCS,      /* soft ones, raining */
    LOAD_ZOOM,       /* into the backdrop */
} LoadKind;

typedef struct {
    const char *name;
    LoadKind kind;
    int count;
    const char *effect; /* more keys for the layer of LOAD_DISCS */
    Rotation rotation;
    bool small_stage; /* 1280×720, scaled up to the screen */
    PixelFormat format;
} Load;

/* The show's text. */
char *load_describe(const Load *load, const LoadArt *art);
/* Exits if it cannot be played. */
Player *load_play(const Load *load, const LoadArt *art, int threads);
