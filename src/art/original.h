/* What is known of a picture without decoding it: where it is, and what its headers say. */
#pragma once

#include "art/picture.h"

typedef enum {
    ORIGINAL_FILE,
    ORIGINAL_SVG,    /* markup written in the show */
    ORIGINAL_PIXELS, /* rows of letters written in the show */
} OriginalKind;

/* Shared by every clip that uses it, and unchanged once they are open. */
typedef struct {
    OriginalKind kind;
    char *path;        /* NULL unless it is a file */
    GVariant *address; /* all that the helper needs to open it: ADDRESS_TYPE */
    char *key;         /* the same for two originals only if they hold the same picture */
    Size size;         /* upright */
    int frame_count;
    int64_t *durations_usec;
    bool vector, opaque;
    GStrv links;             /* the files that an SVG uses */
    GStrv flaws;             /* what will not be drawn right, each with its cure */
    uint64_t decoded_pixels; /* the least that the helper must hold to decode it */
    int decoder_megabytes;
    int uses; /* frames of clips that are cut from it */
} Original;

Original *original_ref(Original *original);
void original_unref(Original *original);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Original, original_unref)

/* What to call it in a message. */
const char *original_name(const Original *original);

/* The most frames in a file or a clip. */
#define MAX_CLIP_FRAMES 65536
