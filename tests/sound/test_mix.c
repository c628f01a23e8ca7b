/* Decoding and mixing, with no device. */
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sound/mix.h"
#include "tone.h"

#define TENTH (SOUND_RATE_HZ / 10)

static Sound *load(const char *path, size_t budget_bytes)
{
    g_autoptr(Helper) helper = sound_helper_new();
    return sound_load(helper, path, &budget_bytes);
}

static SoundFrame *render(Mix *mix, float volume, int count)
{
    SoundFrame *frames = g_new(SoundFrame, count);
    for (int i = 0; i < count; i += MIX_BLOCK_FRAMES)
        mix_render(mix, volume, frames + i);
    return frames;
}

static double next_level(Mix *mix, double hz)
{
    g_autofree SoundFrame *frames = render(mix, 1, TENTH);
    return tone_level(frames, TENTH, false, hz);
}

static void any_rate_keeps_its_pitch_and_length(void **state G_GNUC_UNUSED)
{
    const int rates[] = {8000, 11025, 22050, 44100, 47999, 48000, 96000, 192000};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        g_autoptr(Sound) sound = tone_load((Tone){TONE_WAV, rates[i], 1, 0.2, 500, 0.5, 0});
        assert_in_range(sound->frame_count, 2 * TENTH - 1, 2 * TENTH + 1);
        for (int n = 20; n < 2 * TENTH - 20; n++) {
            assert_near(sound->frames[n].left, 16384 * sin(2 * G_PI * 500 * n / SOUND_RATE_HZ), 40);
            assert_int_equal(sound->frames[n].left, sound->frames[n].right);
        }
    }
}

static void a_sound_from_disk_equals_one_from_memory(void **state G_GNUC_UNUSED)
{
    const int formats[] = {TONE_WAV, TONE_OGG, TONE_MP3};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(Sound) kept = tone_load((Tone){formats[i], 48000, 2, 0.125, 400, 0.5, 800});
        g_autoptr(Sound) streamed = load(kept->path, 0);
        assert_non_null(kept->frames);
        assert_null(streamed->frames);
        g_autoptr(Mix) a = mix_new();
        g_autoptr(Mix) b = mix_new();
        mix_set_music(a, kept);
        mix_set_music(b, streamed);
        g_autofree SoundFrame *from_memory = render(a, 1, 5 * TENTH);
        g_autofree SoundFrame *from_disk = render(b, 1, 5 * TENTH);
        for (int n = 0; n < 5 * TENTH; n++)
            assert_near(from_memory[n].left, from_disk[n].left, 2);
        /* A gap at each turn of the loop would put the passes out of phase. */
        assert_near(tone_level(from_disk, 5 * TENTH, false, 400), 0.5, 0.03);
    }
}

static void long_sounds_stay_on_the_disk(void **state G_GNUC_UNUSED)
{
    g_autoptr(Sound) music = tone_load((Tone){TONE_WAV, 8000, 1, 6, 500, 0.5, 0});
    assert_null(music->frames);
    g_autoptr(Mix) mix = mix_new();
    unlink(music->path);
    mix_play(mix, music);
    mix_set_music(mix, music);
    assert_near(next_level(mix, 500), 0, 0);
    assert_contains(music->fault, "No such file");
}

static void overwrite(const char *path, const char *bytes, size_t size)
{
    assert_true(g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
}

static void music_that_is_overwritten_plays_again_when_it_returns(void **state G_GNUC_UNUSED)
{
    g_autoptr(Sound) music = tone_load((Tone){TONE_OGG, 8000, 1, 6, 500, 0.5, 0});
    g_autoptr(Mix) mix = mix_new();
    mix_set_music(mix, music);
    assert_near(next_level(mix, 500), 0.5, 0.05);

    overwrite(music->path, "noise", 5);
    g_free(render(mix, 1, TENTH));
    assert_near(next_level(mix, 500), 0, 0);
    assert_contains(music->fault, music->path);

    g_autofree char *bytes = NULL;
    size_t size;
    g_file_get_contents(tone_write((Tone){TONE_OGG, 8000, 1, 7, 900, 0.5, 0}), &bytes, &size, NULL);
    overwrite(music->path, bytes, size);
    g_free(render(mix, 1, 6 * TENTH));
    assert_near(next_level(mix, 900), 0.5, 0.05);
    assert_null(sound_fault(music));
}

static void effects_add_to_the_music_and_end(void **state G_GNUC_UNUSED)
{
    g_autoptr(Sound) music = tone_load((Tone){TONE_WAV, 48000, 1, 0.01, 300, 0.2, 0});
    g_autoptr(Sound) effect = tone_load((Tone){TONE_WAV, 22050, 1, 0.1, 1000, 0.4, 0});
    g_autoptr(Mix) mix = mix_new();
    mix_set_music(mix, music);
    mix_play(mix, effect);
    g_autofree SoundFrame *both = render(mix, 0.5F, TENTH);
    assert_near(tone_level(both, TENTH, false, 300), 0.1, 0.002);
    assert_near(tone_level(both, TENTH, true, 1000), 0.2, 0.002);
    assert_near(next_level(mix, 1000), 0, 0.002);
    assert_near(next_level(mix, 300), 0.2, 0.002);
}

static void the_same_music_runs_on_and_another_takes_over(void **state G_GNUC_UNUSED)
{
    g_autoptr(Sound) first = tone_load((Tone){TONE_WAV, 48000, 1, 1, 333, 0.4, 0});
    g_autoptr(Sound) reloaded = load(first->path, 0);
    g_autoptr(Sound) second = tone_load((Tone){TONE_WAV, 48000, 1, 0.1, 1000, 0.4, 0});
    g_autoptr(Mix) mix = mix_new();
    mix_set_music(mix, first);
    next_level(mix, 333);
    mix_set_music(mix, reloaded);
    g_autofree SoundFrame *frames = render(mix, 1, TENTH);
    assert_memory_equal(frames, first->frames + TENTH, TENTH * sizeof *frames);

    mix_set_music(mix, second);
    assert_near(next_level(mix, 333), 0.3, 0.02);
    assert_near(next_level(mix, 1000), 0.4, 0.01);
    assert_near(next_level(mix, 333), 0, 0.01);
    mix_set_music(mix, NULL);
    g_free(render(mix, 1, 3 * TENTH));
    assert_true(mix_is_silent(mix));
}

static void a_pile_of_effects_is_turned_down_not_clipped(void **state G_GNUC_UNUSED)
{
    g_autoptr(Sound) effect = tone_load((Tone){TONE_WAV, 48000, 1, 0.1, 1000, 0.9, 0});
    g_autoptr(Mix) mix = mix_new();
    for (int i = 0; i < 3 * MIX_EFFECTS; i++)
        mix_play(mix, effect);
    g_autofree SoundFrame *frames = render(mix, 1, TENTH);
    assert_near(tone_level(frames, TENTH, false, 1000), 1, 0.01);
    assert_near(tone_level(frames, TENTH, false, 3000), 0, 0.002);

    g_free(render(mix, 1, 10 * TENTH));
    mix_play(mix, effect);
    assert_near(next_level(mix, 1000), 0.9, 0.002);
}

static void assert_refused(const char *path, const char *cause)
{
    g_autoptr(Sound) sound = load(path, SIZE_MAX);
    g_autofree char *fault = sound_fault(sound);
    assert_non_null(fault);
    assert_true(g_str_has_prefix(fault, path));
    assert_contains(fault, cause);
}

static void bad_files_are_refused_with_their_cause(void **state G_GNUC_UNUSED)
{
    assert_int_equal(mkfifo(scratch_path("fifo"), 0600), 0);
    assert_refused(scratch_path("fifo"), "not a file");
    assert_refused(scratch_path("absent.wav"), "No such file");
    assert_refused(scratch_write("words.mp3", "These are words."), "WAV, Ogg or MP3");
    assert_refused(scratch_write("empty.wav", ""), "WAV, Ogg or MP3");
    assert_refused(tone_write((Tone){TONE_WAV, 8000, 1, 0, 0, 0, 0}), "holds no sound");
    assert_refused(tone_write((Tone){TONE_WAV, 10, 1, 1, 1, 0.5, 0}), "10 samples a second");
}

static const char *save_bytes(const char *data, size_t length)
{
    assert_true(g_file_set_contents(scratch_path("edited"), data, length, NULL));
    return scratch_path("edited");
}

static GString *bytes_of(Tone tone)
{
    g_autofree char *data = NULL;
    size_t length;
    assert_true(g_file_get_contents(tone_write(tone), &data, &length, NULL));
    return g_string_new_len(data, length);
}

static void half_a_sound_is_refused(void **state G_GNUC_UNUSED)
{
    const int formats[] = {TONE_WAV, TONE_OGG, TONE_MP3, SF_FORMAT_FLAC | SF_FORMAT_PCM_16,
                           SF_FORMAT_AIFF | SF_FORMAT_PCM_16};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(GString) file = bytes_of((Tone){formats[i], 44100, 2, 6, 440, 0.5, 3000});
        assert_refused(save_bytes(file->str, file->len * 3 / 4), "cut short");
    }
    g_autoptr(GString) chain = bytes_of((Tone){TONE_OGG, 44100, 2, 2, 440, 0.5, 0});
    g_autoptr(GString) second = bytes_of((Tone){TONE_OGG, 44100, 2, 2, 880, 0.5, 0});
    g_string_append_len(chain, second->str, second->len);
    assert_refused(save_bytes(chain->str, chain->len), "joined end to end");
}

/* Its length is guessed from its first frame, which here is a large one. */
static void an_mp3_with_no_index_plays_whole(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) file = bytes_of((Tone){TONE_MP3, 44100, 2, 0.5, 440, 0.5, 9000});
    g_autoptr(GString) quiet = bytes_of((Tone){TONE_MP3, 44100, 2, 3, 440, 0, 0});
    g_string_append_len(file, quiet->str, quiet->len);
    for (char *index; (index = memmem(file->str, file->len, "Xing", 4));)
        memset(index, 0, 4);
    g_autoptr(Sound) sound = load(save_bytes(file->str, file->len), SIZE_MAX);
    assert_in_range(sound->frame_count, 35 * TENTH, 38 * TENTH);
}

static void files_cut_short_or_full_of_nonsense_do_no_harm(void **state G_GNUC_UNUSED)
{
    const Tone tones[] = {
        {TONE_WAV, 44100, 2, 0.3, 440, 0.5, 0},
        {TONE_OGG, 44100, 2, 0.3, 440, 0.5, 0},
        {TONE_MP3, 44100, 2, 0.3, 440, 0.5, 0},
        {SF_FORMAT_WAV | SF_FORMAT_FLOAT, 44100, 1, 0.1, 440, INFINITY, 0},
        {TONE_WAV, 384000, 1, 1.0 / 384000, 440, 0.5, 0},
    };
    int played = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(tones); i++) {
        const char *path = tone_write(tones[i]);
        struct stat status;
        assert_int_equal(stat(path, &status), 0);
        for (off_t size = status.st_size; size > 0; size = size * 2 / 3) {
            assert_int_equal(truncate(path, size), 0);
            g_autoptr(Sound) sound = load(path, i % 2 ? 0 : SIZE_MAX);
            if (sound->fault)
                continue;
            g_autoptr(Mix) mix = mix_new();
            mix_play(mix, sound);
            g_free(render(mix, 1, 4 * TENTH));
            assert_true(mix_is_silent(mix));
            mix_set_music(mix, sound);
            g_free(render(mix, 1, TENTH));
            played++;
        }
    }
    assert_true(played >= (int)G_N_ELEMENTS(tones));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_rate_keeps_its_pitch_and_length),
        cmocka_unit_test(a_sound_from_disk_equals_one_from_memory),
        cmocka_unit_test(long_sounds_stay_on_the_disk),
        cmocka_unit_test(music_that_is_overwritten_plays_again_when_it_returns),
        cmocka_unit_test(effects_add_to_the_music_and_end),
        cmocka_unit_test(the_same_music_runs_on_and_another_takes_over),
        cmocka_unit_test(a_pile_of_effects_is_turned_down_not_clipped),
        cmocka_unit_test(bad_files_are_refused_with_their_cause),
        cmocka_unit_test(half_a_sound_is_refused),
        cmocka_unit_test(an_mp3_with_no_index_plays_whole),
        cmocka_unit_test(files_cut_short_or_full_of_nonsense_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
