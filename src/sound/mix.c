#include "sound/mix.h"

#include <math.h>
#include <string.h>

#include "base/log.h"

#define FADE_PER_FRAME (1 / (0.2F * SOUND_RATE_HZ))
#define LIMITER_RECOVERY_PER_BLOCK 0.02F

typedef struct {
    Sound *sound;          /* NULL: not playing */
    SoundDecoder *decoder; /* for a sound that is not in memory */
    int position;          /* in one that is */
    bool loop;
    float gain, fade_per_frame;
} Voice;

struct Mix {
    Voice effects[MIX_EFFECTS]; /* oldest first */
    int effect_count;
    Sound *wanted_music; /* kept if it cannot be played, so as not to try for every block */
    Voice music, old_music;
    float limiter_gain;
};

static Voice voice_start(Sound *sound, bool loop)
{
    g_autoptr(GError) error = NULL;
    SoundDecoder *decoder = sound->frames ? NULL : sound_decoder_new(sound->path, loop, &error);
    if (error) {
        log_warning("sound: %s", error->message);
        return (Voice){0};
    }
    return (Voice){.sound = sound_ref(sound), .decoder = decoder, .loop = loop, .gain = 1};
}

static void voice_stop(Voice *voice)
{
    sound_unref(voice->sound);
    sound_decoder_free(voice->decoder);
    *voice = (Voice){0};
}

static int voice_read(Voice *voice, SoundFrame *frames)
{
    if (voice->decoder)
        return sound_decoder_read(voice->decoder, frames, MIX_BLOCK_FRAMES);
    const Sound *sound = voice->sound;
    int done = 0;
    while (done < MIX_BLOCK_FRAMES && voice->position < sound->frame_count) {
        const int count = MIN(MIX_BLOCK_FRAMES - done, sound->frame_count - voice->position);
        memcpy(frames + done, sound->frames + voice->position, count * sizeof *frames);
        done += count;
        voice->position += count;
        if (voice->loop)
            voice->position %= sound->frame_count;
    }
    return done;
}

static void voice_add(Voice *voice, float sum[][2])
{
    if (!voice->sound)
        return;
    SoundFrame frames[MIX_BLOCK_FRAMES];
    const int count = voice_read(voice, frames);
    for (int i = 0; i < count; i++) {
        voice->gain = MAX(voice->gain - voice->fade_per_frame, 0);
        sum[i][0] += voice->gain * frames[i].left;
        sum[i][1] += voice->gain * frames[i].right;
    }
    if (count < MIX_BLOCK_FRAMES || voice->gain == 0)
        voice_stop(voice);
}

Mix *mix_new(void)
{
    Mix *mix = g_new0(Mix, 1);
    mix->limiter_gain = 1;
    return mix;
}

void mix_free(Mix *mix)
{
    if (mix)
        mix_stop(mix);
    g_free(mix);
}

static void drop_finished_effects(Mix *mix)
{
    int kept = 0;
    for (int i = 0; i < mix->effect_count; i++) {
        if (mix->effects[i].sound)
            mix->effects[kept++] = mix->effects[i];
    }
    mix->effect_count = kept;
}

void mix_play(Mix *mix, Sound *effect)
{
    if (mix->effect_count == MIX_EFFECTS) {
        voice_stop(&mix->effects[0]);
        drop_finished_effects(mix);
    }
    mix->effects[mix->effect_count++] = voice_start(effect, false);
}

void mix_set_music(Mix *mix, Sound *music)
{
    if (sound_is_same(music, mix->wanted_music))
        return;
    sound_unref(mix->wanted_music);
    mix->wanted_music = sound_ref(music);
    if (mix->music.sound) {
        voice_stop(&mix->old_music);
        mix->old_music = mix->music;
        mix->old_music.fade_per_frame = FADE_PER_FRAME;
    }
    mix->music = music ? voice_start(music, true) : (Voice){0};
}

void mix_stop(Mix *mix)
{
    mix_set_music(mix, NULL);
    voice_stop(&mix->old_music);
    while (mix->effect_count > 0)
        voice_stop(&mix->effects[--mix->effect_count]);
}

bool mix_is_silent(const Mix *mix)
{
    return !mix->effect_count && !mix->music.sound && !mix->old_music.sound;
}

void mix_render(Mix *mix, float volume, SoundFrame block[MIX_BLOCK_FRAMES])
{
    float sum[MIX_BLOCK_FRAMES][2] = {0};
    voice_add(&mix->music, sum);
    voice_add(&mix->old_music, sum);
    for (int i = 0; i < mix->effect_count; i++)
        voice_add(&mix->effects[i], sum);
    drop_finished_effects(mix);

    float peak = 1;
    for (int i = 0; i < MIX_BLOCK_FRAMES; i++)
        peak = MAX(peak, volume * MAX(fabsf(sum[i][0]), fabsf(sum[i][1])));
    /* Down at once, and up again smoothly. */
    const float ceiling = MIN(1, -(float)INT16_MIN / peak);
    const float from = MIN(mix->limiter_gain, ceiling);
    mix->limiter_gain = MIN(from + LIMITER_RECOVERY_PER_BLOCK, ceiling);
    const float step = (mix->limiter_gain - from) / MIX_BLOCK_FRAMES;
    for (int i = 0; i < MIX_BLOCK_FRAMES; i++) {
        const float gain = volume * (from + step * (float)i);
        block[i] =
            (SoundFrame){sound_sample_from(gain * sum[i][0]), sound_sample_from(gain * sum[i][1])};
    }
}
