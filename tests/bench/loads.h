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
    LOAD_CAPTION,    /* outlined, in a box, with one value that changes every frame */
    LOAD_LABELS,     /* short and outlined, likewise */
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

#define CAPTION_BEFORE                                                                             \
    "The harbour was dredged by hand, and the first steamers tied up here while the quay "         \
    "was still being built. Fishermen, coopers and sailmakers lived in the lanes behind it, "      \
    "and their children ran errands for a penny. So far "
#define CAPTION_AFTER                                                                              \
    " visitors have walked through this gallery today, and each of them has passed the bell "      \
    "that once called the boats home through the fog. Please do not ring it, thank you."
#define CAPTION_BOX ((Size){1400, 500})
#define CAPTION_FONT_SIZE 64
#define LABEL_FONT_SIZE 28

static inline Point label_place(int index)
{
    const int column = index % 10, row = index / 10;
    return (Point){(float)(100 + column * 180), (float)(60 + row * 100)};
}

/* The show's text. */
char *load_describe(const Load *load, const LoadArt *art);
/* Exits if it cannot be played. */
Player *load_play(const Load *load, const LoadArt *art, int threads);
