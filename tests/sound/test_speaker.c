/* The sound thread, heard through ALSA's file plugin. */
#include <alsa/asoundlib.h>
#include <glib/gstdio.h>
#include <math.h>

#include "sound/speaker.h"
#include "tone.h"

#define TENTH (SOUND_RATE_HZ / 10)

static char *wait_for_trouble(Speaker *speaker)
{
    char *trouble = NULL;
    for (int tries = 0; tries < 6000 && !(trouble = speaker_trouble(speaker)); tries++)
        g_usleep(10000);
    assert_non_null(trouble);
    return trouble;
}

static void every_kind_of_file_is_heard(void **state G_GNUC_UNUSED)
{
    const struct {
        int format, rate_hz, channels;
    } kinds[] = {
        {TONE_WAV, 48000, 2},
        {SF_FORMAT_WAV | SF_FORMAT_PCM_U8, 8000, 1},
        {SF_FORMAT_WAV | SF_FORMAT_PCM_24, 96000, 2},
        {SF_FORMAT_WAVEX | SF_FORMAT_FLOAT, 44100, 6},
        {TONE_OGG, 44100, 2},
        {TONE_OGG, 22050, 1},
        {TONE_OGG, 48000, 4},
        {SF_FORMAT_OGG | SF_FORMAT_OPUS, 48000, 2},
        {TONE_MP3, 44100, 2},
        {TONE_MP3, 16000, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const int channels = kinds[i].channels;
        g_autoptr(Sound) effect =
            tone_load((Tone){kinds[i].format, kinds[i].rate_hz, channels, 0.2, 440, 0.6, 1000});
        g_autofree char *path = g_strconcat(effect->path, ".raw", NULL);
        g_autoptr(Speaker) speaker = speaker_new();
        speaker_set_device(speaker, tone_file_device(path), 0.5F);
        speaker_play(speaker, effect);

        g_autofree SoundFrame *heard = tone_listen(path, TENTH * 3 / 2);
        const SoundFrame *steady = heard + TENTH / 2;
        const double level = channels > 2 ? 0.3 / sqrt(channels) : 0.3;
        assert_near(tone_level(steady, TENTH, false, 440), level, 0.02);
        assert_near(tone_level(steady, TENTH, true, 440), channels == 2 ? 0 : level, 0.02);
        assert_near(tone_level(steady, TENTH, true, 1000), channels == 1 ? 0 : level, 0.02);
        assert_null(speaker_trouble(speaker));
    }
}

static void music_loops_no_faster_than_real_time(void **state G_GNUC_UNUSED)
{
    const char *path = scratch_path("loop.raw");
    g_autoptr(Sound) music = tone_load((Tone){TONE_WAV, 48000, 1, 0.025, 400, 0.5, 0});
    const int64_t start_usec = g_get_monotonic_time();
    Speaker *speaker = speaker_new();
    speaker_set_music(speaker, music);
    speaker_set_device(speaker, tone_file_device(path), 1);
    g_autofree SoundFrame *heard = tone_listen(path, 3 * TENTH);
    speaker_free(speaker);
    const double seconds = (double)(g_get_monotonic_time() - start_usec) / G_USEC_PER_SEC;

    /* The tone's first frame is silent. */
    for (int i = 0; i < 3 * TENTH; i++)
        assert_int_equal(heard[i].left, music->frames[(i + 1) % music->frame_count].left);
    GStatBuf status;
    assert_int_equal(g_stat(path, &status), 0);
    assert_true((double)status.st_size / sizeof(SoundFrame) / SOUND_RATE_HZ < seconds * 1.01 + 0.1);
}

static void a_device_that_comes_late_gets_the_music(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder = g_strdup(scratch_path("later"));
    g_autofree char *path = g_build_filename(folder, "out.raw", NULL);
    g_autoptr(Sound) music = tone_load((Tone){TONE_OGG, 44100, 1, 0.5, 400, 0.5, 0});
    g_autoptr(Speaker) speaker = speaker_new();
    speaker_set_device(speaker, tone_file_device(path), 1);
    speaker_set_music(speaker, music);
    g_free(wait_for_trouble(speaker));

    assert_int_equal(g_mkdir(folder, 0700), 0);
    g_autofree SoundFrame *heard = tone_listen(path, TENTH);
    assert_near(tone_level(heard, TENTH, false, 400), 0.5, 0.03);
    assert_null(speaker_trouble(speaker));
}

static void a_missing_device_is_named_and_drops_its_effects(void **state G_GNUC_UNUSED)
{
    const char *path = scratch_path("next.raw");
    g_autoptr(Sound) early = tone_load((Tone){TONE_WAV, 8000, 1, 1, 400, 0.5, 0});
    g_autoptr(Sound) late = tone_load((Tone){TONE_WAV, 8000, 1, 1, 900, 0.5, 0});
    g_autoptr(Speaker) speaker = speaker_new();
    speaker_play(speaker, early);
    speaker_set_device(speaker, "no-such-device", 1);
    g_autofree char *trouble = wait_for_trouble(speaker);
    assert_contains(trouble, "no-such-device");

    speaker_set_device(speaker, tone_file_device(path), 1);
    speaker_play(speaker, late);
    g_autofree SoundFrame *heard = tone_listen(path, TENTH);
    assert_near(tone_level(heard, TENTH, false, 900), 0.5, 0.01);
    assert_near(tone_level(heard, TENTH, false, 400), 0, 0.01);
}

static void a_device_name_never_reaches_a_shell(void **state G_GNUC_UNUSED)
{
    const char *const names[] = {"file:'|true'", "file:'\\174true'"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(Speaker) speaker = speaker_new();
        speaker_set_device(speaker, names[i], 1);
        g_autofree char *trouble = wait_for_trouble(speaker);
        assert_contains(trouble, "cannot have |");
    }
}

/* Makes "default" and "default:CARD=X" files in scratch folders, which open if those exist. */
static int mock_sound_cards(void **state G_GNUC_UNUSED)
{
    g_autofree char *text =
        g_strdup_printf("pcm.default { @args [ CARD ] @args.CARD { type string default jack }"
                        " type file slave.pcm { type null } format raw"
                        " file { @func concat strings [ '%s/' $CARD '/out.raw' ] } }",
                        scratch_path("cards"));
    g_file_set_contents(scratch_path("alsa.conf"), text, -1, NULL);
    g_setenv("ALSA_CONFIG_PATH", scratch_path("alsa.conf"), true);
    return snd_config_update_free_global();
}

static void sound_follows_the_picture_from_port_to_port(void **state G_GNUC_UNUSED)
{
    g_autoptr(Sound) music = tone_load((Tone){TONE_WAV, 48000, 1, 0.5, 400, 0.5, 0});
    g_autoptr(Speaker) speaker = speaker_new();
    speaker_set_music(speaker, music);
    static const char *const moves[][2] = {{"HDMI-A-2", "cards/vc4hdmi1/out.raw"},
                                           {"HDMI-A-1", "cards/vc4hdmi0/out.raw"},
                                           {"HDMI-A-1", "cards/vc4hdmi0/out.raw"},
                                           {"DSI-1", "cards/jack/out.raw"}};
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
        /* With its file gone, a device is heard again only if it is opened again. */
        const char *path = scratch_path(moves[i][1]);
        g_unlink(path);
        speaker_note_screen(speaker, moves[i][0]);
        speaker_set_device(speaker, SPEAKER_AUTOMATIC, 1);
        g_autofree SoundFrame *heard = tone_listen(path, TENTH);
        assert_near(tone_level(heard, TENTH, false, 400), 0.5, 0.03);
    }
    g_autofree char *device = speaker_open_device(speaker);
    assert_string_equal(device, "default");
}

static void a_screen_with_no_sound_card_leaves_the_default(void **state G_GNUC_UNUSED)
{
    g_file_set_contents(scratch_path("plain.conf"), "pcm.default { type null }", -1, NULL);
    g_setenv("ALSA_CONFIG_PATH", scratch_path("plain.conf"), true);
    snd_config_update_free_global();
    g_autoptr(Speaker) speaker = speaker_new();
    speaker_note_screen(speaker, "HDMI-A-1");
    speaker_set_device(speaker, SPEAKER_AUTOMATIC, 1);
    g_autofree char *device = NULL;
    for (int tries = 0; tries < 6000 && !(device = speaker_open_device(speaker)); tries++)
        g_usleep(10000);
    assert_string_equal(device ?: "none", "default");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_file_is_heard),
        cmocka_unit_test(music_loops_no_faster_than_real_time),
        cmocka_unit_test(a_device_that_comes_late_gets_the_music),
        cmocka_unit_test(a_missing_device_is_named_and_drops_its_effects),
        cmocka_unit_test(a_device_name_never_reaches_a_shell),
        cmocka_unit_test_setup(sound_follows_the_picture_from_port_to_port, mock_sound_cards),
        cmocka_unit_test(a_screen_with_no_sound_card_leaves_the_default),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
