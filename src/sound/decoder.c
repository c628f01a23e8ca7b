#include "sound/decoder.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "sound/sample_file.h"

#define MIN_RATE_HZ 1000
#define MAX_RATE_HZ 384000
#define CHUNK_SAMPLES 4096
#define FULL_SCALE 32768.0F
/* The frames that a cubic is fitted to. The output lies between the middle two. */
#define WINDOW 4

struct SoundDecoder {
    SampleFile *file;
    SampleFormat format;
    bool loop;
    float chunk[CHUNK_SAMPLES];
    int chunk_frames, chunk_used;
    float left[WINDOW], right[WINDOW];
    int phase;   /* how far past the window's second frame, in 1/SOUND_RATE_HZ of a frame */
    int padding; /* silent frames taken in after the end */
};

static bool read_chunk(SoundDecoder *decoder)
{
    const int capacity = CHUNK_SAMPLES / decoder->format.channels;
    decoder->chunk_used = 0;
    decoder->chunk_frames = sample_file_read(decoder->file, decoder->chunk, capacity);
    if (decoder->chunk_frames <= 0 && decoder->loop && sample_file_rewind(decoder->file))
        decoder->chunk_frames = sample_file_read(decoder->file, decoder->chunk, capacity);
    return decoder->chunk_frames > 0;
}

static void shift_in(float *window, float sample)
{
    memmove(window, window + 1, (WINDOW - 1) * sizeof *window);
    window[WINDOW - 1] = sample * FULL_SCALE;
}

static void take_frame(SoundDecoder *decoder)
{
    const int channels = decoder->format.channels;
    float left = 0, right = 0;
    if (decoder->padding ||
        (decoder->chunk_used == decoder->chunk_frames && !read_chunk(decoder))) {
        decoder->padding++;
    } else if (channels == 2) {
        left = decoder->chunk[decoder->chunk_used * 2];
        right = decoder->chunk[decoder->chunk_used++ * 2 + 1];
    } else {
        /* Formats disagree on the order of surround channels, so each goes to both sides. */
        const float *frame = &decoder->chunk[decoder->chunk_used++ * channels];
        for (int i = 0; i < channels; i++)
            left += frame[i];
        right = left /= sqrtf((float)channels);
    }
    shift_in(decoder->left, left);
    shift_in(decoder->right, right);
}

static bool open_file(SoundDecoder *decoder, const char *path, GError **error)
{
    decoder->file = sample_file_open(path, &decoder->format, error);
    if (!decoder->file)
        return false;
    if (decoder->format.rate_hz < MIN_RATE_HZ || decoder->format.rate_hz > MAX_RATE_HZ)
        return error_set(error, "%s: has %d samples a second; the limits are %d and %d", path,
                         decoder->format.rate_hz, MIN_RATE_HZ, MAX_RATE_HZ);
    if (!read_chunk(decoder))
        return error_set(error, "%s: holds no sound", path);
    return true;
}

SoundDecoder *sound_decoder_new(const char *path, bool loop, GError **error)
{
    g_autoptr(SoundDecoder) decoder = g_new0(SoundDecoder, 1);
    decoder->loop = loop;
    if (!open_file(decoder, path, error))
        return NULL;
    for (int i = 1; i < WINDOW; i++)
        take_frame(decoder);
    return g_steal_pointer(&decoder);
}

void sound_decoder_free(SoundDecoder *decoder)
{
    if (decoder)
        sample_file_free(decoder->file);
    g_free(decoder);
}

double sound_decoder_seconds(const SoundDecoder *decoder)
{
    return decoder->format.seconds;
}

/* The Catmull-Rom spline through a window. */
static int16_t interpolate(const float *w, float t)
{
    const float cubic = 3 * (w[1] - w[2]) + w[3] - w[0];
    const float square = 2 * w[0] - 5 * w[1] + 4 * w[2] - w[3];
    return sound_sample_from(w[1] + 0.5F * t * (w[2] - w[0] + t * (square + t * cubic)));
}

int sound_decoder_read(SoundDecoder *decoder, SoundFrame *frames, int count)
{
    int done = 0;
    for (; done < count && decoder->padding < WINDOW - 1; done++) {
        const float t = (float)decoder->phase * (1.0F / SOUND_RATE_HZ);
        frames[done] = (SoundFrame){interpolate(decoder->left, t), interpolate(decoder->right, t)};
        decoder->phase += decoder->format.rate_hz;
        for (; decoder->phase >= SOUND_RATE_HZ; decoder->phase -= SOUND_RATE_HZ)
            take_frame(decoder);
    }
    return done;
}
