/* Each kind of video gives the frames that ffmpeg does, at the right times. */
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "clips.h"
#include "video/stream.h"

#define TOLERANCE 2.0
/* Two scalers do not filter alike. */
#define SCALED_TOLERANCE 4.0
#define X265 " -c:v libx265 -preset ultrafast -x265-params log-level=none "
#define VP9 " -c:v libvpx-vp9 -deadline realtime -cpu-used 8 "
#define AS_709 " -vf scale=out_color_matrix=bt709 -colorspace bt709 "
/* FFmpeg's careful conversion: its quick one is itself out by more than a level. */
#define CAREFULLY "scale=flags=neighbor+accurate_rnd+full_chroma_int"
#define TO_HDR(transfer)                                                                           \
    " -vf zscale=min=470bg:pin=709:tin=709:m=2020_ncl:p=2020:npl=400:t=" transfer                  \
    ",format=yuv420p10 -colorspace bt2020nc -color_primaries bt2020 -color_trc " transfer
#define TONE_MAPPED                                                                                \
    "zscale=t=linear:npl=203:f=point:cin=center,format=gbrpf32le,zscale=p=709,"                    \
    "tonemap=mobius:param=0.5:peak=4.926:desat=0,zscale=t=709,format=gbrp"

static VideoSpec spec_for(const char *path)
{
    return (VideoSpec){path, .loop = true, .scale = {1, 1, true}, .exact = true};
}

static Picture *picture_at_time(VideoStream *stream, int64_t time_usec, Rotation rotation)
{
    g_autoptr(Image) image = video_stream_take(stream, time_usec, USEC_NEVER).image;
    if (!image)
        fail_msg("no frame at %" PRId64 ": %s", time_usec, video_stream_status(stream).fault);
    const Size size = image_size(image);
    return image_cut(image, (Rect){0, 0, size.width, size.height}, rotation);
}

/* The second frame, the last, and one from a much later loop. */
static void assert_matches(VideoSpec spec, const char *filter, int width, double tolerance)
{
    g_autoptr(Picture) strip = clip_decode(spec.path, filter, width);
    g_autoptr(VideoStream) stream = video_stream_new(&spec);
    static const int frames[] = {1, 9, 36004};
    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++) {
        g_autoptr(Picture) picture =
            picture_at_time(stream, frames[i] * INT64_C(100000), spec.rotation);
        const double difference = clip_difference(picture, strip, frames[i] % 10);
        if (i == 0)
            print_message("%s: %.2f\n", strrchr(spec.path, '/') + 1, difference);
        if (difference > tolerance)
            fail_msg("%s: frame %d is out by %.2f", spec.path, frames[i], difference);
    }
}

TEST(every_kind_matches_ffmpeg)
{
    static const char *const kinds[][3] = {
        {"untagged.mp4", H264, "null"},
        {"709.MOV", H264 AS_709, "null"},
        {"601-full.mp4", "-c:v libx264 -pix_fmt yuvj420p -colorspace smpte170m", "null"},
        {"709-full.webm",
         VP9 "-vf scale=out_color_matrix=bt709:out_range=pc -colorspace bt709 -color_range pc",
         "null"},
        {"hevc.mov", X265 AS_709 "-tag:v hvc1", "null"},
        {"hevc-10.mp4", X265 AS_709 "-pix_fmt yuv420p10", CAREFULLY},
        {"vp9-10.webm", VP9 "-pix_fmt yuv420p10", CAREFULLY},
        {"prores.mov", "-vf format=yuv420p,gblur=sigma=3 -c:v prores", CAREFULLY},
        {"hlg.mov", X265 TO_HDR("arib-std-b67"), TONE_MAPPED},
        {"pq.webm", VP9 TO_HDR("smpte2084"), TONE_MAPPED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        assert_matches(spec_for(clip_make(kinds[i][0], PATTERN "%s", kinds[i][1])), kinds[i][2],
                       320, TOLERANCE);
}

/* The tag is written here, since each release of ffmpeg has another option for it. */
static const char *tag_matrix(const char *path, const char *name, const int matrix[4])
{
    g_autofree char *data = NULL;
    gsize bytes;
    assert_true(g_file_get_contents(path, &data, &bytes, NULL));
    char *const header = memmem(data, bytes, "tkhd", 4);
    static const int places[] = {44, 48, 56, 60};
    for (int i = 0; i < 4; i++)
        memcpy(header + places[i], &(int32_t){GINT32_TO_BE(matrix[i] * 65536)}, sizeof(int32_t));
    assert_true(g_file_set_contents(scratch_path(name), data, (gssize)bytes, NULL));
    return scratch_path(name);
}

TEST(a_tagged_video_is_upright_on_a_turned_screen)
{
    static const int matrices[][4] = {{0, 1, -1, 0}, {-1, 0, 0, -1}, {0, -1, 1, 0}, {-1, 0, 0, 1}};
    const char *const plain = clip_make("plain.mp4", PATTERN H264);
    for (int i = 0; i < 4; i++) {
        VideoSpec spec = spec_for(tag_matrix(plain, "tagged.mp4", matrices[i]));
        spec.rotation = (Rotation)i;
        assert_matches(spec, "null", matrices[i][0] ? 320 : 192, TOLERANCE);
    }
}

TEST(it_is_fitted_as_a_picture_is)
{
    VideoSpec spec = spec_for(clip_make("soft.mp4", PATTERN "-vf gblur=sigma=6" H264));
    spec.size = (Extent){101, 101};
    spec.rotation = ROTATION_90;
    spec.fit = FIT_COVER;
    assert_matches(spec, "format=gbrp,crop=192:192,scale=101:101", 101, SCALED_TOLERANCE);
    spec.fit = FIT_CONTAIN;
    assert_matches(spec, "format=gbrp,scale=101:61,pad=101:101:0:20", 101, SCALED_TOLERANCE);
    spec.size = (Extent){500, 0};
    assert_matches(spec, "format=gbrp,scale=500:300", 500, SCALED_TOLERANCE);
}

TEST(uneven_frames_keep_their_times_and_a_loop_has_no_gap)
{
    /* Its sound is longer than its picture, as an editor's often is. */
    const VideoSpec spec =
        spec_for(clip_make("uneven.mp4", PATTERN
                           "-f lavfi -i sine=d=1.3 -vf 'select=not(eq(n\\,2)+between(n\\,4\\,6))' "
                           "-fps_mode vfr -bf 0" H264));
    static const int ends[] = {1, 3, 7, 8, 9, 10};
    g_autoptr(Picture) strip = clip_decode(spec.path, "null", 320);
    g_autoptr(VideoStream) stream = video_stream_new(&spec);
    int64_t time_usec = 0;
    for (int i = 0; i < 18; i++) {
        const VideoFrame frame = video_stream_take(stream, time_usec, USEC_NEVER);
        g_autoptr(Image) image = frame.image;
        g_autoptr(Picture) picture = image_cut(image, (Rect){0, 0, 320, 192}, ROTATION_0);
        assert_true(clip_difference(picture, strip, i % 6) <= TOLERANCE);
        time_usec = frame.end_usec;
        assert_int_equal(time_usec, i / 6 * USEC_PER_SEC + ends[i % 6] * 100000);
        assert_null(video_stream_take(stream, time_usec - 1, USEC_NEVER).image);
    }
}

TEST(a_leap_lands_on_the_very_frame)
{
    const VideoSpec spec = spec_for(
        clip_make("long.mp4",
                  "-f lavfi -i testsrc2=96x64:r=30:d=20 -g 25 -bf 3 -x264-params open-gop=1" H264));
    g_autoptr(Picture) strip = clip_decode(spec.path, "null", 96);
    g_autoptr(VideoStream) stream = video_stream_new(&spec);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0, frame = 0; i < 60; i++) {
        frame += g_rand_int_range(random, 1, 200);
        g_autoptr(Picture) picture =
            picture_at_time(stream, frame * USEC_PER_SEC / 30 + 2, ROTATION_0);
        const double difference = clip_difference(picture, strip, frame % 600);
        assert_true(difference <= TOLERANCE);
        assert_true(difference <= clip_difference(picture, strip, (frame + 1) % 600));
        assert_true(difference <= clip_difference(picture, strip, (frame + 599) % 600));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_matches_ffmpeg),
        cmocka_unit_test(a_tagged_video_is_upright_on_a_turned_screen),
        cmocka_unit_test(it_is_fitted_as_a_picture_is),
        cmocka_unit_test(uneven_frames_keep_their_times_and_a_loop_has_no_gap),
        cmocka_unit_test(a_leap_lands_on_the_very_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
