#include "sound/mix.h"

#include <math.h>
#include <string.h>

#include "base/log.h"

#define FADE_PER_FRAME (1 / (0.2F * SOUND_RATE_HZ))
#define LIMITER_RECOVERY_PER_BLOCK 0.02F
#define RETRY_BLOCKS (SOUND_RATE_HZ / 2 / MIX_BLOCK_FRAMES)

typedef struct {
    Sound *sound;           /* NULL: not playing */
    SoundStream *stream;    /* for a sound that is not in memory */
    int position;           /* in one that is */
    int blocks_until_retry; /* for music whose file cannot be read */
    bool loop;
    float gain, fade_per_frame;
} Voice;

struct Mix {
    Voice effects[MIX_EFFECTS]; /* oldest first */
    int effect_count;
    Helper *helper;
    Voice music, old_music;
    Soundtracks soundtracks;
    int64_t heard_usec;
    float limiter_gain;
};

static Voice voice_start(Mix *mix, Sound *sound, bool loop)
{
    SoundStream *stream = sound->frames ? NULL : sound_stream_new(mix->helper, sound->path, loop);
    return (Voice){.sound = sound_ref(sound), .stream = stream, .loop = loop, .gain = 1};
}

static void voice_hand_over(Voice *voice, Sound *same)
{
    sound_ref(same);
    sound_unref(voice->sound);
    voice->sound = same;
}

static void voice_stop(Voice *voice)
{
    sound_stream_free(voice->stream);
    sound_unref(voice->sound);
    *voice = (Voice){0};
}

/* Music goes on in silence until its file is back. */
static int voice_read_stream(Voice *voice, SoundFrame *frames)
{
    int count = 0;
    if (voice->blocks_until_retry > 0) {
        voice->blocks_until_retry--;
    } else {
        g_autoptr(GError) error = NULL;
        count = sound_stream_read(voice->stream, frames, MIX_BLOCK_FRAMES, &error);
        sound_set_fault(voice->sound, error);
        if (error) {
            log_warning("sound: %s", error->message);
            voice->blocks_until_retry = RETRY_BLOCKS;
        }
    }
    memset(frames + count, 0, (MIX_BLOCK_FRAMES - count) * sizeof *frames);
    return voice->loop ? MIX_BLOCK_FRAMES : count;
}

static int voice_read(Voice *voice, SoundFrame *frames)
{
    if (voice->stream)
        return voice_read_stream(voice, frames);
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
    mix->helper = sound_helper_new();
    return mix;
}

void mix_free(Mix *mix)
{
    if (!mix)
        return;
    mix_stop(mix);
    helper_free(mix->helper);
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
    mix->effects[mix->effect_count++] = voice_start(mix, effect, false);
}

void mix_set_music(Mix *mix, Sound *music)
{
    if (sound_is_same(music, mix->music.sound)) {
        /* Its faults are to show in the status of the show that now plays. */
        if (music && mix->music.stream)
            voice_hand_over(&mix->music, music);
        return;
    }
    if (mix->music.sound) {
        voice_stop(&mix->old_music);
        mix->old_music = mix->music;
        mix->old_music.fade_per_frame = FADE_PER_FRAME;
    }
    mix->music = music ? voice_start(mix, music, true) : (Voice){0};
}

void mix_add_soundtracks(Mix *mix, const Soundtracks *tracks, int64_t heard_usec)
{
    mix->soundtracks = *tracks;
    mix->heard_usec = heard_usec;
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
    return !mix->effect_count && !mix->music.sound && !mix->old_music.sound &&
           !mix->soundtracks.tracks[0];
}

void mix_render(Mix *mix, float volume, SoundFrame block[MIX_BLOCK_FRAMES])
{
    float sum[MIX_BLOCK_FRAMES][2] = {0};
    voice_add(&mix->music, sum);
    voice_add(&mix->old_music, sum);
    for (Soundtrack **track = mix->soundtracks.tracks; *track; track++)
        soundtrack_add(*track, mix->heard_usec, sum, MIX_BLOCK_FRAMES);
    mix->soundtracks = (Soundtracks){0};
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
