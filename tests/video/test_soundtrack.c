/* A video's sound keeps to its picture, and M4A and AAC are sounds. */
#include <string.h>

#include "base/clock.h"
#include "clips.h"
#include "sound/mix.h"
#include "video/stream.h"

#define HOUR_FRAMES (INT64_C(3600) * SOUND_RATE_HZ)
/* Silent but for the tenth of a second after 0.5. */
#define BEEP "-f lavfi -i 'aevalsrc=0.5*sin(6000*t)*between(t\\,0.5\\,0.6):s=44100:d=1' "

/* Each frame tells its own position, in thousandths of a second. */
static void feed_positions(Soundtrack *track, int64_t time_usec)
{
    static SoundFrame frames[SOUNDTRACK_CHUNK_FRAMES];
    for (int64_t position; soundtrack_lacks(track, time_usec, &position);) {
        for (int i = 0; i < SOUNDTRACK_CHUNK_FRAMES; i++)
            frames[i].left = (int16_t)((position + i) / 48 % 30000);
        soundtrack_put(track, frames, SOUNDTRACK_CHUNK_FRAMES);
    }
}

TEST(it_follows_the_picture_for_an_hour_on_a_card_that_drifts)
{
    /* Ten times a poor crystal's error: 3.6 s in the hour. It runs fast, and then slow. */
    g_autoptr(Soundtrack) track = soundtrack_new(1);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double heard_usec = 0;
    int last_msec = -10;
    for (int64_t played = 0; played < HOUR_FRAMES; played += MIX_BLOCK_FRAMES) {
        float sum[MIX_BLOCK_FRAMES][2] = {0};
        feed_positions(track, (int64_t)heard_usec);
        /* A driver tells its delay only roughly. */
        soundtrack_add(track, (int64_t)heard_usec + g_rand_int_range(random, -5000, 5000), sum,
                       MIX_BLOCK_FRAMES);
        const int msec = (int)sum[0][0];
        assert_in_range((msec - (int64_t)heard_usec / 1000 % 30000 + 30015) % 30000, 0, 30);
        /* It gets there with no jump. */
        assert_in_range((msec - last_msec + 30000) % 30000, 9, 11);
        last_msec = msec;
        heard_usec += played < HOUR_FRAMES / 2 ? 9990 : 10010;
    }
}

static int first_loud(const SoundFrame *frames, int count)
{
    for (int i = 0; i < count; i++) {
        if (abs(frames[i].left) > 2000)
            return i;
    }
    return -1;
}

TEST(each_loop_sounds_where_its_picture_does)
{
    const char *const paths[] = {clip_make("aac.mp4", PATTERN BEEP H264),
                                 clip_make("opus.webm", PATTERN BEEP "-deadline realtime")};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(VideoStream) stream = video_stream_new(
            &(VideoSpec){paths[i], .loop = true, .volume = 0.5F, .scale = {1, 1}, .exact = true});
        for (int64_t time_usec = 400000; time_usec < 4000 * USEC_PER_SEC;
             time_usec += 1800 * USEC_PER_SEC) {
            image_unref(video_stream_take(stream, time_usec, USEC_NEVER).image);
            static float sum[SOUND_RATE_HZ / 4][2];
            memset(sum, 0, sizeof sum);
            soundtrack_add(video_stream_status(stream).soundtrack, time_usec, sum,
                           G_N_ELEMENTS(sum));
            SoundFrame frames[G_N_ELEMENTS(sum)];
            for (size_t j = 0; j < G_N_ELEMENTS(sum); j++)
                frames[j].left = sound_sample_from(sum[j][0]);
            assert_in_range(first_loud(frames, G_N_ELEMENTS(frames)) / 48, 90, 110);
        }
    }
}

TEST(m4a_and_aac_are_sounds)
{
    g_autoptr(Helper) helper = sound_helper_new();
    const char *const m4a = clip_make("beep.M4A", BEEP "-movflags faststart -f ipod");
    size_t budget_bytes = 1 << 20;
    g_autoptr(Sound) exact = sound_load(helper, m4a, &budget_bytes);
    assert_in_range(exact->frame_count, SOUND_RATE_HZ - 48, SOUND_RATE_HZ + 48);
    assert_in_range(first_loud(exact->frames, exact->frame_count) / 48, 498, 502);
    /* A bare stream does not say how much the encoder put before it. */
    g_autoptr(Sound) bare = sound_load(helper, clip_make("beep.aac", BEEP), &budget_bytes);
    assert_in_range(first_loud(bare->frames, bare->frame_count) / 48, 498, 530);
    g_autoptr(Sound) cut = sound_load(helper, clip_cut(m4a, "cut.m4a", 0.8), &budget_bytes);
    g_autofree char *fault = sound_fault(cut);
    assert_contains(fault ?: "", "cut short");

    static SoundFrame frames[2 * SOUND_RATE_HZ];
    SoundStream *const music = sound_stream_new(helper, m4a, true);
    assert_int_equal(sound_stream_read(music, frames, 2 * SOUND_RATE_HZ, NULL), 2 * SOUND_RATE_HZ);
    assert_in_range(first_loud(frames + SOUND_RATE_HZ, SOUND_RATE_HZ) / 48, 498, 502);
    sound_stream_free(music);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_follows_the_picture_for_an_hour_on_a_card_that_drifts),
        cmocka_unit_test(each_loop_sounds_where_its_picture_does),
        cmocka_unit_test(m4a_and_aac_are_sounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
