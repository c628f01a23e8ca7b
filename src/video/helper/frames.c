#include "video/helper/frames.h"

#include <libavutil/imgutils.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/limits.h"
#include "video/helper/color.h"

/* Seeking to a key frame that is nearer than this saves nothing. */
#define MIN_LEAP_USEC (USEC_PER_SEC / 2)
#define HARDWARE_DECODER "h264_v4l2m2m"
#define HARDWARE_MAX_PIXELS (1920 * 1088)

static Orientation find_orientation(const AVStream *stream)
{
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    const AVPacketSideData *const side =
        av_packet_side_data_get(stream->codecpar->coded_side_data,
                                stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    const int32_t *const matrix = side ? (const void *)side->data : NULL;
#else
    const int32_t *const matrix =
        (const void *)av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
    if (!matrix)
        return (Orientation){0};
    /* Upright x is matrix[0] * x + matrix[3] * y, and upright y is matrix[1] * x + matrix[4] * y.
     */
    const bool transposed = llabs(matrix[1]) > llabs(matrix[0]);
    return (Orientation){transposed, matrix[transposed ? 3 : 0] < 0,
                         matrix[transposed ? 1 : 4] < 0};
}

Frames *frames_open(const char *path, GError **error)
{
    Track *const track = track_open(path, AVMEDIA_TYPE_VIDEO, error);
    if (!track)
        return NULL;
    Frames *const frames = g_new(Frames, 1);
    *frames = (Frames){track, find_orientation(track->stream), .current = av_frame_alloc(),
                       .next = av_frame_alloc()};
    return frames;
}

void frames_free(Frames *frames)
{
    if (!frames)
        return;
    frame_free(frames->current);
    frame_free(frames->next);
    track_free(frames->track);
    g_free(frames);
}

static bool is_empty(const AVFrame *frame)
{
    return !frame->buf[0];
}

bool frames_read_header(Frames *frames, VideoHeader *header, GError **error)
{
    Track *const track = frames->track;
    const AVCodecParameters *const parameters = track->stream->codecpar;
    const AVRational aspect = av_guess_sample_aspect_ratio(track->format, track->stream, NULL);
    const double width = parameters->width * (aspect.num > 0 ? av_q2d(aspect) : 1);
    const int frame_bytes =
        av_image_get_buffer_size(parameters->format, parameters->width, parameters->height, 1);
    if (frame_bytes <= 0 || width < 1 || MAX(width, parameters->height) > LIMIT_PICTURE_SIDE)
        return error_set(error, "%s: " DAMAGED, track->path);
    const AVRational rate = track->stream->avg_frame_rate.num > 0 ? track->stream->avg_frame_rate
                                                                  : track->stream->r_frame_rate;
    *header = (VideoHeader){
        .size =
            orientation_size(frames->orientation, (Size){(int)lround(width), parameters->height}),
        .frame_bytes = frame_bytes,
        .fps = rate.den > 0 ? av_q2d(rate) : 0,
        .has_sound = track->has_sound,
        .is_hdr = color_is_hdr(parameters->color_trc),
    };
    g_strlcpy(header->codec, avcodec_get_name(parameters->codec_id), sizeof header->codec);
    av_frame_unref(frames->current);
    return track_measure(track, &header->length_usec, error);
}

/* A Pi 4 has such a decoder too, but its own cores are faster. */
static bool has_faster_hardware(void)
{
    const char *const path =
        g_getenv("DIORAMA_BOARD_FILE") ?: "/sys/firmware/devicetree/base/compatible";
    g_autofree char *names = NULL;
    gsize length;
    return g_file_get_contents(path, &names, &length, NULL) &&
           memmem(names, length, "brcm,bcm283", strlen("brcm,bcm283"));
}

static const char *choose_hardware(const AVCodecParameters *parameters)
{
    const bool is_plain =
        parameters->format == AV_PIX_FMT_YUV420P || parameters->format == AV_PIX_FMT_YUVJ420P;
    return parameters->codec_id == AV_CODEC_ID_H264 && is_plain &&
                   parameters->width * parameters->height <= HARDWARE_MAX_PIXELS &&
                   has_faster_hardware()
               ? HARDWARE_DECODER
               : NULL;
}

static int64_t time_of(const Frames *frames, const AVFrame *frame)
{
    return is_empty(frame) ? USEC_NEVER : track_usec(frames->track, frame->best_effort_timestamp);
}

static void step(Frames *frames)
{
    av_frame_unref(frames->current);
    av_frame_move_ref(frames->current, frames->next);
    track_decode(frames->track, frames->next);
}

/* Leaves `current` at or before the time, or else at the first frame. */
static bool go_back(Frames *frames, int64_t time_usec, GError **error)
{
    Track *const track = frames->track;
    for (int64_t lead_usec = 0;; lead_usec = 2 * lead_usec + USEC_PER_SEC) {
        av_frame_unref(frames->current);
        av_frame_unref(frames->next);
        /* The hardware's decoder cannot be flushed. */
        if ((!track->decoder || frames->hardware) &&
            !track_open_decoder(track, frames->hardware, error))
            return false;
        track_seek(track, MAX(0, time_usec - lead_usec));
        track->saw_damage = false;
        if (track_decode(track, frames->next))
            step(frames);
        if (time_of(frames, frames->current) <= time_usec || lead_usec >= time_usec)
            break;
    }
    frames->since_usec = MIN(time_usec, time_of(frames, frames->current));
    return !is_empty(frames->current) || error_set(error, "%s: " DAMAGED, track->path);
}

static bool is_worth_seeking(const Frames *frames, int64_t time_usec)
{
    const Track *const track = frames->track;
    const AVIndexEntry *const key = avformat_index_get_entry_from_timestamp(
        track->stream, track_timestamp(track, time_usec), AVSEEK_FLAG_BACKWARD);
    return key && track_usec(track, key->timestamp) > time_of(frames, frames->next) + MIN_LEAP_USEC;
}

static bool advance(Frames *frames, const FrameOrder *order, GError **error)
{
    const int64_t time_usec = order->time_usec;
    frames->track->hurry_until_usec = order->in_hurry ? time_usec : -USEC_NEVER;
    if ((is_empty(frames->current) || time_usec < frames->since_usec ||
         is_worth_seeking(frames, time_usec)) &&
        !go_back(frames, time_usec, error))
        return false;
    while (time_of(frames, frames->next) <= time_usec) {
        step(frames);
        frames->since_usec = time_of(frames, frames->current);
    }
    return true;
}

bool frames_find(Frames *frames, const FrameOrder *order, FrameReceipt *receipt, GError **error)
{
    Track *const track = frames->track;
    if (!track->decoder && order->may_use_hardware)
        frames->hardware = choose_hardware(track->stream->codecpar);
    if (frames->hardware && (!advance(frames, order, NULL) || track->saw_damage)) {
        g_printerr("%s: the hardware decoder failed, so software takes over\n", track->path);
        frames->hardware = NULL;
        av_frame_unref(frames->current);
        av_frame_unref(frames->next);
        avcodec_free_context(&track->decoder);
    }
    if (!frames->hardware && !advance(frames, order, error))
        return false;
    AVFrame *const frame = frames->current;
    /* Only the container may say, and the hardware does not pass it on. */
    const AVCodecParameters *const parameters = track->stream->codecpar;
    if (frames->hardware || frame->colorspace == AVCOL_SPC_UNSPECIFIED)
        frame->colorspace = parameters->color_space;
    if (frames->hardware || frame->color_range == AVCOL_RANGE_UNSPECIFIED)
        frame->color_range = parameters->color_range;
    if (frames->hardware || frame->color_trc == AVCOL_TRC_UNSPECIFIED)
        frame->color_trc = parameters->color_trc;
    *receipt = (FrameReceipt){time_of(frames, frames->next), frames->hardware != NULL};
    return true;
}
