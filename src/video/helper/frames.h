/* Finds the frame of a video that shows at a time. Errors begin with the path. */
#pragma once

#include "art/orientation.h"
#include "video/helper/track.h"
#include "video/messages.h"

typedef struct {
    Track *track;
    Orientation orientation;
    const char *hardware;    /* the decoder that is in use, unless that is software */
    AVFrame *current, *next; /* either may be empty */
    int64_t since_usec;      /* the earliest time for which `current` is known to be right */
} Frames;

Frames *frames_open(const char *path, GError **error);
void frames_free(Frames *frames);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frames, frames_free)

bool frames_read_header(Frames *frames, VideoHeader *header, GError **error);
/* Leaves the frame in `current`. */
bool frames_find(Frames *frames, const FrameOrder *order, FrameReceipt *receipt, GError **error);
