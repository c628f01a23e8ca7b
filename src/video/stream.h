/*
 * One video as it plays. A thread and a helper of its own keep a few frames ahead of the time last
 * asked for, in memory that they share. Times count from its start, and run on through its loops.
 */
#pragma once

#include "art/painter.h"
#include "render/image.h"
#include "video/messages.h"
#include "video/soundtrack.h"

typedef struct {
    const char *path;
    Extent size; /* on the stage; a side of 0 keeps the shape */
    Fit fit;
    bool loop;
    float volume;
    ArtScale scale;
    Rotation rotation;
    bool exact; /* no frame may be left out, and only software decodes */
} VideoSpec;

/* On the stage. */
Extent video_size(const VideoHeader *header, Extent wanted);
/* The memory that a stream takes, with its helper's. */
size_t video_bytes(const VideoSpec *spec, const VideoHeader *header);

typedef struct VideoStream VideoStream;

/* Neither of these waits. */
VideoStream *video_stream_new(const VideoSpec *spec);
void video_stream_free(VideoStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VideoStream, video_stream_free)

typedef struct {
    Image *image;     /* NULL if there is none; outlives the stream */
    int64_t end_usec; /* when the next begins */
} VideoFrame;

/*
 * Hands over the latest frame that has begun by `time_usec`, unless it has already, and drops those
 * before it. Waits for the very frame until the monotonic time `deadline_usec`, which may be 0. The
 * time may not go back.
 */
VideoFrame video_stream_take(VideoStream *stream, int64_t time_usec, int64_t deadline_usec);

typedef struct {
    const char *fault; /* why it has stopped for good; or NULL */
    size_t bytes;      /* this and the rest are 0 until it has read the header */
    VideoHeader header;
    Soundtrack *soundtrack; /* NULL if it is silent */
    bool by_hardware;
} VideoStatus;

/* What that points to lasts as long as the stream. */
VideoStatus video_stream_status(VideoStream *stream);
