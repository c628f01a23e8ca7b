#include "tone.h"

#include <math.h>

#define PATIENCE_SECONDS 60

const char *tone_write(Tone tone)
{
    static int count;
    g_autofree char *name = g_strdup_printf("tone-%d", count++);
    const char *path = scratch_path(name);
    SF_INFO info = {.samplerate = tone.rate_hz, .channels = tone.channels, .format = tone.format};
    SNDFILE *file = sf_open(path, SFM_WRITE, &info);
    if (!file)
        fail_msg("%s", sf_strerror(NULL));
    g_autofree float *frame = g_new0(float, tone.channels);
    for (long i = 0; i < lround(tone.seconds * tone.rate_hz); i++) {
        const double radians_per_hz = 2 * G_PI * (double)i / tone.rate_hz;
        frame[0] = (float)(tone.level * sin(radians_per_hz * tone.hz));
        if (tone.channels > 1)
            frame[1] = (float)(tone.level * sin(radians_per_hz * tone.second_hz));
        assert_int_equal(sf_writef_float(file, frame, 1), 1);
    }
    sf_close(file);
    return path;
}

Sound *tone_load(Tone tone)
{
    g_autoptr(Helper) helper = sound_helper_new();
    Sound *sound = sound_load(helper, tone_write(tone), &(size_t){SIZE_MAX});
    assert_null(sound->fault);
    return sound;
}

double tone_level(const SoundFrame *frames, int count, bool right, double hz)
{
    double in_phase = 0, quadrature = 0;
    for (int i = 0; i < count; i++) {
        const double sample = (right ? frames[i].right : frames[i].left) / 32768.0;
        in_phase += sample * sin(2 * G_PI * hz * i / SOUND_RATE_HZ);
        quadrature += sample * cos(2 * G_PI * hz * i / SOUND_RATE_HZ);
    }
    return 2 * hypot(in_phase, quadrature) / count;
}

const char *tone_file_device(const char *path)
{
    g_autofree char *device = g_strdup_printf("file:FILE=%s,FORMAT=raw", path);
    return g_intern_string(device);
}

SoundFrame *tone_listen(const char *path, int count)
{
    for (int tries = 0; tries < PATIENCE_SECONDS * 50; tries++) {
        g_autofree char *bytes = NULL;
        gsize size = 0;
        g_file_get_contents(path, &bytes, &size, NULL);
        const SoundFrame *frames = (const SoundFrame *)bytes;
        const int total = (int)(size / sizeof *frames);
        int start = 0;
        while (start < total && !frames[start].left && !frames[start].right)
            start++;
        if (total - start >= count)
            return g_memdup2(frames + start, count * sizeof *frames);
        g_usleep(G_USEC_PER_SEC / 50);
    }
    fail_msg("nothing was played to %s", path);
    return NULL;
}
