/* A picture as its file holds it: the compressed bytes, and what its headers say. */
#pragma once

#include "art/original.h"

typedef enum {
    DISPOSAL_KEEP,
    DISPOSAL_CLEAR,
    DISPOSAL_RESTORE, /* what was there before the patch */
} Disposal;

/* One frame of an animation, which changes part of the frame before. A still has one patch. */
typedef struct {
    Rect area;
    int64_t duration_usec;
    bool blend;            /* false: it replaces what is under it */
    Disposal disposal;     /* of its area, once it has been shown */
    size_t offset, length; /* where the codec finds it */
} Patch;

typedef struct Source Source;

/* One kind of file. Its errors give only the cause; the caller names the file. */
typedef struct {
    const char *name;
    /* Fills in the size and patches without decoding a pixel. */
    bool (*probe)(Source *source, GError **error);
    /* May give a smaller picture than the patch where that is quicker, but none below `enough`. */
    Picture *(*decode)(const Source *source, const Patch *patch, Size enough, GError **error);
} Codec;

extern const Codec codec_bmp, codec_gif, codec_heif, codec_jpeg, codec_png, codec_svg, codec_tiff,
    codec_webp;

/* Lives in the helper; diorama knows it as an Original. */
struct Source {
    char *path;        /* NULL if it was written in the show */
    char *show_folder; /* an SVG may use the pictures and fonts in it; or NULL */
    const Codec *codec;
    GBytes *bytes;
    const uint8_t *data;
    size_t length;
    Size size; /* upright */
    GArray *patches;
    GPtrArray *links; /* the paths of the files that an SVG uses */
    GPtrArray *flaws; /* what will not be drawn right, each with its cure */
    bool opaque;      /* known from the header to have no clear pixel */
    bool plain;       /* a PNG or JPEG with no profile or turn, which any decoder draws alike */
    uint64_t inner_pixels; /* of the bitmaps that an SVG holds or links to */
    bool blocky;           /* pixel art, whose own `size` enlarges it crisply on any stage */
};

/* Tells the kind of file from its content. */
Source *source_open(const char *path, GBytes *bytes, const char *show_folder, GError **error);
Source *source_new_from_svg(const char *markup, const char *show_folder, GError **error);
Source *source_new_from_picture(const Picture *picture);
Source *source_ref(Source *source);
void source_unref(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_unref)

static inline const Patch *source_patch(const Source *source, int index)
{
    return &g_array_index(source->patches, Patch, index);
}

/* What to call it in a message. */
const char *source_name(const Source *source);
/* Puts the file's name and kind before a codec's error. */
void source_blame(const Source *source, GError **error);

/* For codecs. */
#define MAX_FILE_BYTES (256 << 20)
#define SOURCE_CUT_SHORT "the file is cut short"
bool source_add_patch(Source *source, Patch patch, GError **error);
/* The one patch of a picture that does not move. */
bool source_add_still(Source *source, GError **error);
/* A repeat is left out. */
void source_add_flaw(Source *source, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Feeds a library that pulls its input. */
typedef struct {
    GBytes *bytes;
    size_t offset;
} ByteReader;

/* Returns how many bytes there were, up to `count`. */
size_t byte_reader_read(ByteReader *reader, uint8_t *bytes, size_t count);
