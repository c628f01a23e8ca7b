#include "video/helper/samples.h"

#include <libswresample/swresample.h>

#include "base/clock.h"

/* Time stamps are rounded, in WebM to a millisecond. Further out than this, they are meant. */
#define SLACK_FRAMES (SOUND_RATE_HZ / 100)
/* A decoder needs some of what comes before. */
#define LEAD_USEC (USEC_PER_SEC / 5)
#define MAX_READ_ON_FRAMES (5 * SOUND_RATE_HZ)

struct Samples {
    Track *track;
    SwrContext *resampler;
    AVFrame *decoded, *chunk;
    int64_t chunk_position;
    int64_t read_position; /* the end of the last order */
    bool is_placed;        /* the next chunk follows on from this one */
};

Samples *samples_open(const char *path, GError **error)
{
    g_autoptr(Track) track = track_open(path, AVMEDIA_TYPE_AUDIO, error);
    if (!track || !track_open_decoder(track, NULL, error))
        return NULL;
    Samples *const samples = g_new(Samples, 1);
    *samples = (Samples){g_steal_pointer(&track), swr_alloc(), av_frame_alloc(), av_frame_alloc(),
                         .is_placed = false};
    return samples;
}

void samples_free(Samples *samples)
{
    if (!samples)
        return;
    track_free(samples->track);
    swr_free(&samples->resampler);
    frame_free(samples->decoded);
    frame_free(samples->chunk);
    g_free(samples);
}

static bool resample(Samples *samples, const AVFrame *input)
{
    AVFrame *const chunk = samples->chunk;
    av_frame_unref(chunk);
    chunk->ch_layout = (AVChannelLayout)AV_CHANNEL_LAYOUT_STEREO;
    chunk->sample_rate = SOUND_RATE_HZ;
    chunk->format = AV_SAMPLE_FMT_S16;
    if (swr_convert_frame(samples->resampler, chunk, input) >= 0)
        return true;
    swr_close(samples->resampler);
    chunk->nb_samples = 0;
    return false;
}

static bool read_chunk(Samples *samples)
{
    AVFrame *const decoded = samples->decoded;
    samples->chunk_position += samples->chunk->nb_samples;
    samples->chunk->nb_samples = 0;
    const bool is_running = swr_is_initialized(samples->resampler);
    if (!track_decode(samples->track, decoded))
        return is_running && resample(samples, NULL) && samples->chunk->nb_samples > 0;
    if (decoded->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
        av_channel_layout_default(&decoded->ch_layout, decoded->ch_layout.nb_channels);
    if (decoded->best_effort_timestamp != AV_NOPTS_VALUE) {
        const int64_t usec = track_usec(samples->track, decoded->best_effort_timestamp);
        const int64_t stamped = av_rescale(usec, SOUND_RATE_HZ, USEC_PER_SEC) -
                                (is_running ? swr_get_delay(samples->resampler, SOUND_RATE_HZ) : 0);
        if (!samples->is_placed || ABS(stamped - samples->chunk_position) > SLACK_FRAMES)
            samples->chunk_position = stamped;
    }
    samples->is_placed = true;
    /* The first try fails where the rate or the channels change. */
    if (!resample(samples, decoded))
        resample(samples, decoded);
    return true;
}

int samples_read(Samples *samples, SoundOrder order, SoundFrame *frames)
{
    const int64_t skipped = order.position - samples->read_position;
    if (skipped < 0 || skipped > MAX_READ_ON_FRAMES) {
        track_seek(samples->track, order.position * USEC_PER_SEC / SOUND_RATE_HZ - LEAD_USEC);
        swr_close(samples->resampler);
        samples->chunk->nb_samples = 0;
        samples->chunk_position = 0;
        samples->is_placed = false;
    }
    const int64_t end = samples->read_position = order.position + order.count;
    do {
        const int64_t chunk_end = samples->chunk_position + samples->chunk->nb_samples;
        const int64_t from = MAX(order.position, samples->chunk_position), to = MIN(end, chunk_end);
        if (from < to)
            memcpy(frames + (from - order.position),
                   (SoundFrame *)samples->chunk->data[0] + (from - samples->chunk_position),
                   (size_t)(to - from) * sizeof *frames);
        if (chunk_end >= end)
            return order.count;
    } while (read_chunk(samples));
    return (int)CLAMP(samples->chunk_position - order.position, 0, order.count);
}
