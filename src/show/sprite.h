#pragma once

#include "art/clip.h"
#include "art/mask.h"
#include "art/text.h"
#include "show/problems.h"

/* Interned by its show: two names are the same exactly when the pointers are. */
typedef const char *Name;

typedef enum {
    PART_LITERAL,    /* text */
    PART_COUNTER,    /* {score}: counter */
    PART_HIGH_SCORE, /* {score.1}: counter and rank */
    PART_TIME_LEFT,
    PART_OWN_HP,   /* {hp} */
    PART_LAYER_HP, /* {LAYER.hp}: text is the layer's Name */
    PART_PRIZE,
    PART_PRIZE_CODE,
} PartKind;

#define HIGH_SCORE_RANKS 10

typedef struct {
    PartKind kind;
    const char *text;
    int counter;
    int rank; /* from 0, below HIGH_SCORE_RANKS */
} TemplatePart;

/* A text, cut at its {values}. */
typedef struct {
    const TemplatePart *parts;
    int part_count;
} Template;

typedef enum {
    SPRITE_CLIP,
    SPRITE_TEXT,
    SPRITE_QR,
} SpriteKind;

typedef struct {
    int index; /* in Show.sprites */
    Origin origin;
    SpriteKind kind;
    /* The first frame's; for text, as measured with its starting values. */
    Extent size;
    bool size_given; /* a text keeps this size, whatever it says */

    const Clip *clip;
    bool loop;
    /* One for each frame, in stage pixels; NULL unless some state is hit by its pixels. */
    Mask *const *masks;

    /* One for each language; a `language` outside them picks the first. */
    const Template *texts;
    int text_count;
    TextStyle style;
} Sprite;
