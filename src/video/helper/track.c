#include "video/helper/track.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "base/error.h"

#define MAX_THREADS 4
/* Far more frames than any decoder holds back. */
#define MAX_BAD_PACKETS 1000
#define MAX_LENGTH_USEC (USEC_PER_SEC * 60 * 60 * 24)
/* A Matroska file states its length in bytes within this many of its start. */
#define MATROSKA_HEAD_BYTES 128

int64_t track_usec(const Track *track, int64_t timestamp)
{
    const int64_t usec = av_rescale_q(timestamp, track->stream->time_base, AV_TIME_BASE_Q);
    return CLAMP(usec, -USEC_NEVER, USEC_NEVER) - track->origin_usec;
}

int64_t track_timestamp(const Track *track, int64_t time_usec)
{
    return av_rescale_q(time_usec + track->origin_usec, AV_TIME_BASE_Q, track->stream->time_base);
}

/* The first that can be decoded: a phone adds a track of spatial sound, and a song its cover. */
static AVStream *find_stream(const AVFormatContext *format, enum AVMediaType type)
{
    for (unsigned i = 0; i < format->nb_streams; i++) {
        AVStream *const stream = format->streams[i];
        if (stream->codecpar->codec_type == type &&
            !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC) &&
            avcodec_find_decoder(stream->codecpar->codec_id))
            return stream;
    }
    return NULL;
}

static bool open_format(Track *track)
{
    /* Other formats include playlists, which could name any file or address. */
    AVDictionary *options = NULL;
    av_dict_set(&options, "format_whitelist", "mov,matroska,aac", 0);
    av_dict_set(&options, "protocol_whitelist", "file", 0);
    g_autofree char *url = g_strconcat("file:", track->path, NULL);
    const int result = avformat_open_input(&track->format, url, NULL, &options);
    av_dict_free(&options);
    return result >= 0 && avformat_find_stream_info(track->format, NULL) >= 0;
}

static bool open_stream(Track *track, enum AVMediaType type, GError **error)
{
    struct stat status;
    if (stat(track->path, &status) < 0)
        return error_set(error, "%s: %s", track->path, g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s: is not a file", track->path);
    if (!open_format(track))
        return error_set(
            error,
            "%s: is cut short, or is not MP4, MOV, WebM, M4A or AAC; copy or export it again",
            track->path);
    const bool is_video = type == AVMEDIA_TYPE_VIDEO;
    return (track->stream = find_stream(track->format, type)) ||
           error_set(error, "%s: holds no %s that can be played; export it as %s", track->path,
                     is_video ? "picture" : "sound", is_video ? "H.264" : "AAC");
}

Track *track_open(const char *path, enum AVMediaType type, GError **error)
{
    g_autoptr(Track) track = g_new(Track, 1);
    *track = (Track){.path = g_strdup(path), .packet = av_packet_alloc()};
    if (!open_stream(track, type, error) || !track->stream)
        return NULL;
    const AVStream *const leader = find_stream(track->format, AVMEDIA_TYPE_VIDEO) ?: track->stream;
    if (leader->start_time != AV_NOPTS_VALUE)
        track->origin_usec =
            CLAMP(av_rescale_q(leader->start_time, leader->time_base, AV_TIME_BASE_Q), -USEC_NEVER,
                  USEC_NEVER);
    track->has_sound = find_stream(track->format, AVMEDIA_TYPE_AUDIO);
    for (unsigned i = 0; i < track->format->nb_streams; i++) {
        if (track->format->streams[i] != track->stream)
            track->format->streams[i]->discard = AVDISCARD_ALL;
    }
    return g_steal_pointer(&track);
}

void track_free(Track *track)
{
    if (!track)
        return;
    avcodec_free_context(&track->decoder);
    avformat_close_input(&track->format);
    av_packet_free(&track->packet);
    g_free(track->path);
    g_free(track);
}

static bool read_packet(Track *track)
{
    int result;
    do {
        av_packet_unref(track->packet);
        result = av_read_frame(track->format, track->packet);
    } while (result >= 0 && track->packet->stream_index != track->stream->index);
    track->saw_damage |=
        result < 0 ? result != AVERROR_EOF : (track->packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
    if (result >= 0 && track->packet->pts != AV_NOPTS_VALUE)
        track->read_usec = track_usec(track, track->packet->pts);
    return result >= 0;
}

/* FFmpeg plays what is left of one without complaint. A recording may not state its length. */
static bool is_matroska_cut_short(const Track *track, int64_t file_bytes)
{
    uint8_t head[MATROSKA_HEAD_BYTES + 16] = {0};
    AVIOContext *file = NULL;
    if (avio_open(&file, track->format->url, AVIO_FLAG_READ) >= 0)
        avio_read(file, head, sizeof head);
    avio_closep(&file);
    const uint8_t *const segment = memmem(head, MATROSKA_HEAD_BYTES, "\x18\x53\x80\x67", 4);
    if (!segment || !segment[4])
        return false;
    /* The leading zeros of its first byte count the bytes that follow. */
    const int more = __builtin_clz(segment[4]) - 24;
    int64_t bytes = segment[4] & (0x7f >> more);
    for (int i = 1; i <= more; i++)
        bytes = bytes << 8 | segment[4 + i];
    const bool unknown = bytes == (INT64_C(1) << 7 * (more + 1)) - 1;
    return !unknown && segment + 5 + more - head + bytes > file_bytes;
}

static bool is_cut_short(const Track *track)
{
    const int64_t file_bytes = avio_size(track->format->pb);
    for (unsigned i = 0; i < track->format->nb_streams; i++) {
        AVStream *const stream = track->format->streams[i];
        const AVIndexEntry *const last =
            avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
        if (last && last->pos + last->size > file_bytes)
            return true;
    }
    return g_str_has_prefix(track->format->iformat->name, "matroska") &&
           is_matroska_cut_short(track, file_bytes);
}

bool track_measure(Track *track, int64_t *length_usec, GError **error)
{
    const AVStream *const stream = track->stream;
    const AVRational rate = stream->avg_frame_rate;
    const int64_t usual_usec = rate.num > 0 ? av_rescale(USEC_PER_SEC, rate.den, rate.num) : 0;
    int64_t end_usec = 0;
    /* A WebM's header gives the length of its longest track, or none. */
    track_seek(track, CLAMP(track->format->duration - USEC_PER_SEC, 0, MAX_LENGTH_USEC));
    while (read_packet(track)) {
        const AVPacket *const packet = track->packet;
        if (packet->pts != AV_NOPTS_VALUE && !(packet->flags & AV_PKT_FLAG_DISCARD))
            end_usec = MAX(end_usec, packet->duration > 0
                                         ? track_usec(track, packet->pts + packet->duration)
                                         : track->read_usec + MAX(usual_usec, 1));
    }
    if (track->saw_damage || end_usec <= 0 || is_cut_short(track))
        return error_set(error, "%s: " DAMAGED, track->path);
    if (end_usec > MAX_LENGTH_USEC)
        return error_set(error, "%s: is longer than the limit of 24 hours", track->path);
    *length_usec = end_usec;
    return true;
}

bool track_open_decoder(Track *track, const char *name, GError **error)
{
    const AVCodecParameters *const parameters = track->stream->codecpar;
    const AVCodec *const codec =
        name ? avcodec_find_decoder_by_name(name) : avcodec_find_decoder(parameters->codec_id);
    avcodec_free_context(&track->decoder);
    AVCodecContext *decoder = codec ? avcodec_alloc_context3(codec) : NULL;
    if (decoder && avcodec_parameters_to_context(decoder, parameters) >= 0) {
        decoder->pkt_timebase = track->stream->time_base;
        decoder->thread_count = (int)MIN(g_get_num_processors(), MAX_THREADS);
        if (avcodec_open2(decoder, codec, NULL) >= 0) {
            track->decoder = decoder;
            return true;
        }
    }
    avcodec_free_context(&decoder);
    return error_set(error, "%s: its %s cannot be decoded; export it as H.264 with AAC",
                     track->path, avcodec_get_name(parameters->codec_id));
}

void track_seek(Track *track, int64_t time_usec)
{
    const int64_t timestamp = track_timestamp(track, time_usec);
    if (av_seek_frame(track->format, track->stream->index, timestamp, AVSEEK_FLAG_BACKWARD) < 0)
        av_seek_frame(track->format, track->stream->index, timestamp, 0);
    if (track->decoder)
        avcodec_flush_buffers(track->decoder);
}

bool track_decode(Track *track, AVFrame *frame)
{
    AVCodecContext *const decoder = track->decoder;
    for (int bad_packets = 0; bad_packets < MAX_BAD_PACKETS;) {
        int result = avcodec_receive_frame(decoder, frame);
        if (result >= 0)
            track->saw_damage |= frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT;
        if (result >= 0 || result == AVERROR_EOF)
            return result >= 0;
        if (result == AVERROR(EAGAIN)) {
            const bool more = read_packet(track);
            if (decoder->skip_frame != AVDISCARD_NONKEY)
                decoder->skip_frame = track->read_usec < track->hurry_until_usec
                                          ? AVDISCARD_NONREF
                                          : AVDISCARD_DEFAULT;
            result = avcodec_send_packet(decoder, more ? track->packet : NULL);
        }
        bad_packets += result < 0;
        track->saw_damage |= result < 0;
    }
    return false;
}
