#pragma once

#include "art/box.h"
#include "art/clip.h"
#include "art/mask.h"
#include "art/text.h"
#include "show/deferred.h"
#include "show/meaning.h"
#include "show/problems.h"
#include "video/messages.h"

typedef enum {
    SPRITE_CLIP,
    SPRITE_TEXT,
    SPRITE_QR,
    SPRITE_BOX,
    SPRITE_FILE, /* a picture or a video whose path is its one text */
    SPRITE_VIDEO,
} SpriteKind;

typedef struct {
    const char *written; /* as the sprite's formula gives it */
    Origin origin;       /* its row */
} NamedFile;

typedef struct {
    Extent size; /* as written; 0 where it is not */
    Fit fit;
    const char *const *folders; /* where a path may start, the likeliest first; NULL-terminated */
    const char *show_folder;
    const NamedFile *named; /* by the tables as they were loaded, in the order of their rows */
    int named_count;
    int opening_count;       /* those of them that a scene is likely to begin with */
    const NamedFile *videos; /* as `named`, which has only the pictures */
    int video_count;
} LiveFile;

typedef struct {
    const char *path;
    VideoHeader header;
} VideoFile;

typedef struct {
    int index; /* in Show.sprites */
    Origin origin;
    SpriteKind kind;
    /* The first frame's; for text, as measured with its starting values. */
    Extent size;
    bool size_given; /* a text keeps this size, whatever it says */

    const Clip *clip;
    bool loop;
    bool is_scratched; /* some state lets fingers rub it away */
    /* One for each frame, in stage pixels; NULL unless some state is hit by its pixels. */
    Mask *const *masks;

    /* One for each language; a `language` outside them picks the first. */
    const Formula *const *texts;
    const char *const *samples; /* of each, much as it reads when the show starts */
    int text_count;
    TextStyle style;

    LiveFile file; /* a video has its `size` and `fit` too */
    const VideoFile *video;
    float volume;

    BoxStyle box;
    Extent box_size; /* as written: this and its colour may be deferred */
} Sprite;

/* Whether what it says can change. */
static inline bool sprite_is_live(const Sprite *sprite)
{
    return sprite->text_count > 1 || (sprite->text_count && !formula_constant(sprite->texts[0]));
}

/* As Formula.reads, for all its texts. */
static inline uint64_t sprite_reads(const Sprite *sprite)
{
    uint64_t reads = 0;
    for (int i = 0; i < sprite->text_count; i++)
        reads |= sprite->texts[i]->reads;
    return reads;
}
