#include "sound/output.h"

#include <alsa/asoundlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"

#define BUFFER_USEC 40000
#define STUCK_USEC USEC_PER_SEC
#define WAIT_MSEC 100
/* No real device's clock is this much faster than ours. */
#define MAX_SPEED 1.005

struct SoundOutput {
    snd_pcm_t *pcm;
    int64_t written_until_usec;
};

/* ALSA would print several lines for each failure, at every retry. */
static void ignore_message(const char *file G_GNUC_UNUSED, int line G_GNUC_UNUSED,
                           const char *function G_GNUC_UNUSED, int code G_GNUC_UNUSED,
                           const char *format G_GNUC_UNUSED, va_list arguments G_GNUC_UNUSED)
{
}

SoundOutput *sound_output_open(const char *device, GError **error)
{
    /* ALSA's file plugin hands what follows a bar to a shell, and a backslash can spell one. */
    if (strpbrk(device, "|\\")) {
        error_set(error, "its name cannot have | or \\ in it; \"aplay -L\" lists the devices");
        return NULL;
    }
    snd_lib_error_set_local(ignore_message);
    snd_pcm_t *pcm;
    int result = snd_pcm_open(&pcm, device, SND_PCM_STREAM_PLAYBACK, SND_PCM_NONBLOCK);
    if (result < 0) {
        error_set(error, "cannot open it: %s; \"aplay -L\" lists the devices",
                  snd_strerror(result));
        return NULL;
    }
    result = snd_pcm_set_params(pcm, SND_PCM_FORMAT_S16, SND_PCM_ACCESS_RW_INTERLEAVED, 2,
                                SOUND_RATE_HZ, true, BUFFER_USEC);
    if (result < 0) {
        error_set(error,
                  "it does not take 16-bit stereo at %d Hz: %s; name it as \"default:CARD=...\", "
                  "which converts",
                  SOUND_RATE_HZ, snd_strerror(result));
        snd_pcm_close(pcm);
        return NULL;
    }
    SoundOutput *output = g_new0(SoundOutput, 1);
    output->pcm = pcm;
    return output;
}

void sound_output_close(SoundOutput *output)
{
    if (output)
        snd_pcm_close(output->pcm);
    g_free(output);
}

/* A device with no clock, such as "null" or a file, would otherwise take a whole core. */
static void keep_to_real_time(SoundOutput *output, int count)
{
    const int64_t now_usec = g_get_monotonic_time();
    const int64_t ahead_usec = output->written_until_usec - now_usec;
    snd_pcm_sframes_t queued;
    /* One with a clock paces itself, and may have had to take a larger buffer. */
    const bool has_clock = snd_pcm_delay(output->pcm, &queued) == 0 && queued > 0;
    if (ahead_usec > BUFFER_USEC && !has_clock)
        g_usleep(MIN(ahead_usec - BUFFER_USEC, BUFFER_USEC));
    output->written_until_usec = MAX(output->written_until_usec, now_usec) +
                                 usec_from_seconds(count / (SOUND_RATE_HZ * MAX_SPEED));
}

bool sound_output_write(SoundOutput *output, const SoundFrame *frames, int count, GError **error)
{
    keep_to_real_time(output, count);
    const int64_t deadline_usec = g_get_monotonic_time() + STUCK_USEC;
    while (count > 0) {
        const snd_pcm_sframes_t written = snd_pcm_writei(output->pcm, frames, count);
        if (written > 0) {
            frames += written;
            count -= (int)written;
        } else if (g_get_monotonic_time() > deadline_usec) {
            return error_set(error, "it has stopped playing");
        } else if (written == 0 || written == -EAGAIN) {
            snd_pcm_wait(output->pcm, WAIT_MSEC);
        } else if (snd_pcm_recover(output->pcm, (int)written, true) < 0) {
            return error_set(error, "it has gone: %s", snd_strerror((int)written));
        }
    }
    return true;
}

int64_t sound_output_heard_usec(SoundOutput *output)
{
    const int64_t now_usec = g_get_monotonic_time();
    snd_pcm_sframes_t queued;
    return snd_pcm_delay(output->pcm, &queued) == 0 && queued > 0
               ? now_usec + queued * USEC_PER_SEC / SOUND_RATE_HZ
               : CLAMP(output->written_until_usec, now_usec, now_usec + 2 * (int64_t)BUFFER_USEC);
}

void sound_output_rest(SoundOutput *output)
{
    snd_pcm_drop(output->pcm);
    snd_pcm_prepare(output->pcm);
}
