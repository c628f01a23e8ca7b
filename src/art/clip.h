/* A clip is one or more pictures with their timing, from any kind of source. */
#pragma once

#include "art/loader.h"
#include "art/original.h"
#include "base/color.h"

#define CLIP_DEFAULT_FPS 16

typedef enum {
    CLIP_SOURCE_FILES,
    CLIP_SOURCE_ATLAS,
    CLIP_SOURCE_PIXELS,
    CLIP_SOURCE_SVG,
} ClipSource;

/* Borrowed only during clip_open. Zero means "not given" throughout. */
typedef struct {
    ClipSource source;
    const char *const *paths; /* NULL-terminated; an atlas has one */
    const char *tag;
    const char *const *rows; /* NULL-terminated, ASCII, all one length */
    const Color *palette;    /* 128 entries, by letter */
    const char *svg;
    Size cell;
    int first_frame, frame_count;
    Extent size;
    Fit fit;
    float fps; /* overrides the source's own timing */
} ClipSpec;

typedef struct {
    Extent size;      /* in stage pixels, untrimmed */
    int64_t end_usec; /* from the start of the clip; strictly rising */
} ClipFrame;

typedef struct {
    int frame_count;
    ClipFrame *frames;
    struct ClipContent *content;
} Clip;

/*
 * Reads headers only, so damage deep in a file shows when it is painted. Equal specs give the same
 * Clip; free it as often as it was opened.
 */
Clip *clip_open(ArtLoader *loader, const ClipSpec *spec, GError **error);
Clip *clip_ref(const Clip *clip);
void clip_free(Clip *clip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Clip, clip_free)

/* The picture file that a frame is cut from; NULL if it was written in the show. */
const char *clip_path(const Clip *clip, int frame);

const Original *clip_original(const Clip *clip, int frame);
/* In the original's pixels. */
Size clip_natural_size(const Clip *clip, int frame);
/* Whether its header shows that it has no clear pixel. */
bool clip_is_opaque(const Clip *clip, int frame);
/* The same for two frames, of any clips, only if they paint alike. Free with g_free. */
char *clip_frame_key(const Clip *clip, int frame);

/* One frame, at its size times the painter's scale, rounded. Fastest in rising order. */
Picture *clip_paint(const Clip *clip, int frame, ArtPainter *painter, GError **error);
