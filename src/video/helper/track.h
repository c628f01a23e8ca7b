/* The picture or the sound of a file, as FFmpeg reads and decodes it. */
#pragma once

#include <glib.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <stdbool.h>

#define DAMAGED "is damaged or cut short; copy or export it again"

typedef struct {
    char *path;
    AVFormatContext *format;
    AVStream *stream;
    AVCodecContext *decoder; /* NULL until track_open_decoder */
    AVPacket *packet;
    bool has_sound;
    int64_t origin_usec; /* the file's own time at its start: that of its picture, if it has one */
    /* Frames before this that no other refers to are left out. */
    int64_t hurry_until_usec;
    int64_t read_usec; /* the time of the last packet read */
    bool saw_damage;   /* which it has played through */
} Track;

/* Errors begin with the path. */
Track *track_open(const char *path, enum AVMediaType type, GError **error);
void track_free(Track *track);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Track, track_free)

/* Finds where it ends, and refuses it if that is before its header says. Seek afterwards. */
bool track_measure(Track *track, int64_t *length_usec, GError **error);

/* Replaces any that it has. With no `name`, the usual one in software. */
bool track_open_decoder(Track *track, const char *name, GError **error);
/* To a key frame that is at or about `time_usec`, and likely before it. */
void track_seek(Track *track, int64_t time_usec);
/* Returns false at the end. */
bool track_decode(Track *track, AVFrame *frame);

/* From the stream's units to time since the start, and back. */
int64_t track_usec(const Track *track, int64_t timestamp);
int64_t track_timestamp(const Track *track, int64_t time_usec);

static inline void frame_free(AVFrame *frame)
{
    av_frame_free(&frame);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVFrame, frame_free)
