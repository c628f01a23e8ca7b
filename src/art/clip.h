/* A clip is one or more pictures with their timing, from any kind of source. */
#pragma once

#include "art/painter.h"
#include "art/picture.h"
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
 * Clip, which is counted against the budget once; free it as often as it was opened.
 */
Clip *clip_open(ArtLoader *loader, const ClipSpec *spec, GError **error);
void clip_free(Clip *clip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Clip, clip_free)

/* The picture file that a frame is cut from; NULL if it was written in the show. */
const char *clip_path(const Clip *clip, int frame);

/* One frame, at its size times the painter's scale, rounded. Fastest in rising order. */
Picture *clip_paint(const Clip *clip, int frame, ArtPainter *painter, GError **error);
/*
 * As clip_paint, but the picture stays the clip's. The next clip_paint of that frame hands it over
 * if the scale is the same, and else frees it. Use one painter, before other threads have the clip.
 */
const Picture *clip_paint_ahead(const Clip *clip, int frame, ArtPainter *painter, GError **error);
