/* What video/remote.c asks the helper diorama-video, and what it answers. */
#pragma once

#include "art/picture.h"
#include "base/panel.h"

/* These structures are sent as they lie in memory. */

typedef struct {
    Size size;           /* upright, with square pixels */
    int64_t length_usec; /* from the first frame to the end of the last */
    int64_t frame_bytes; /* of one decoded frame */
    double fps;          /* the mean */
    bool has_sound, is_hdr;
    char codec[16];
} VideoHeader;

/* The frame that shows at a time, to be put in the memory that the helper shares. */
typedef struct {
    int64_t time_usec;
    Extent kept;       /* the share of the upright picture that is shown, about its middle */
    Size size;         /* that this is scaled to, upright */
    Rotation rotation; /* by which it is then turned */
    size_t offset_bytes;
    int stride;    /* in pixels */
    bool in_hurry; /* an earlier frame will do, if that saves time */
    bool may_use_hardware;
} FrameOrder;

typedef struct {
    int64_t end_usec; /* when the next frame begins; USEC_NEVER for the last */
    bool by_hardware;
} FrameReceipt;

/* A path, and one of the structures above or nothing. */
#define VIDEO_REQUEST_TYPE "(ayay)"

/* Sound from this frame on, counted at SOUND_RATE_HZ from the start of the picture. */
typedef struct {
    int64_t position;
    int count;
} SoundOrder;
