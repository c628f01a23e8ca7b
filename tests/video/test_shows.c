/* Video in shows, through the commands and the daemon. */
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "../daemon/kiosk.h"
#include "clips.h"

#define STAGE "stage = { size = (320, 192); };\n"
#define ONE_LAYER(layer) STAGE "scenes = { shop = { layers = (" layer "); }; };"

static const char *pattern;
static Picture *pattern_frames;

static int make_pattern(void **state G_GNUC_UNUSED)
{
    pattern = clip_make("slides/2.mp4", PATTERN "-f lavfi -i sine=d=1 -movflags faststart" H264);
    pattern_frames = clip_decode(pattern, "null", 320);
    return 0;
}

static int free_pattern(void **state G_GNUC_UNUSED)
{
    picture_free(pattern_frames);
    return 0;
}

static const char *write_show(const char *show)
{
    g_autofree char *text = g_strdelimit(g_strdup(show), "'", '"');
    return scratch_write("show.conf", text);
}

static void assert_renders_frame(const char *config, const char *time, const char *degrees,
                                 int frame)
{
    const char *const png = scratch_path("frame.png");
    const Outcome outcome =
        RUN_DIORAMA("render", config, "--at", time, "--rotate", degrees, "-o", png);
    assert_string_equal(outcome.err, "");
    g_autoptr(Picture) picture =
        clip_decode(png, g_str_equal(degrees, "90") ? "transpose=cclock" : "null", 320);
    assert_true(clip_difference(picture, pattern_frames, frame) <= 2);
}

TEST(render_gives_the_exact_frame)
{
    const char *const config = write_show(ONE_LAYER("{ sprite = 'slides/2.mp4'; }"));
    assert_renders_frame(config, "0.299", "0", 2);
    assert_renders_frame(config, "600.3", "90", 3);
}

TEST(a_state_ends_with_its_video_whose_last_frame_stays)
{
    const char *const config = write_show(ONE_LAYER(
        "{ sprite = { file = 'slides/2.mp4'; loop = false; }; on_end = 'add score 1'; }"));
    assert_contains(RUN_DIORAMA("render", config, "--at", "0.99", "--dump", "-").out,
                    "\"score\": 0");
    assert_contains(RUN_DIORAMA("render", config, "--at", "1", "--dump", "-").out, "\"score\": 1");
    assert_renders_frame(config, "5.5", "0", 9);
}

TEST(a_video_among_slides_plays_from_its_turn)
{
    clip_make("slides/1.png", PATTERN "-frames 1");
    const char *const config = write_show("tables = { slides = 'slides/*'; };" ONE_LAYER(
        "{ each = 'slides'; page = '{1 + floor(elapsed / 2.5)}'; "
        "sprite = { file = '{file}'; size = (320, 192); }; }"));
    assert_renders_frame(config, "2.95", "0", 4);
    const char *const broken = clip_cut(pattern, "slides/3.mp4", 0.9);
    assert_contains(RUN_DIORAMA("check", config).err, "3.mp4: is damaged or cut short");
    g_unlink(broken);
}

static const char *refusal_of(const char *path)
{
    g_autofree char *show = g_strdup_printf(ONE_LAYER("{ sprite = '%s'; }"), path);
    const Outcome outcome = RUN_DIORAMA("check", write_show(show));
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "show.conf:2:");
    return outcome.err;
}

TEST(check_refuses_what_is_damaged_or_cut_short)
{
    const char *const webm = clip_make("whole.webm", PATTERN "-deadline realtime");
    const char *const mov = clip_make("whole.mov", PATTERN H264);
    assert_contains(refusal_of(clip_cut(pattern, "cut.mp4", 0.99)), "cut short");
    assert_contains(refusal_of(clip_cut(webm, "cut.webm", 0.9)), "cut short");
    assert_contains(refusal_of(clip_cut(mov, "cut.mov", 0.5)), "cut short");
    assert_contains(refusal_of(clip_damage(mov, "damaged.mov")), "damaged");
    assert_contains(refusal_of(clip_damage(webm, "damaged.webm")), "damaged");
    assert_contains(refusal_of(scratch_write("list.mp4", "ffconcat version 1.0\nfile whole.mov\n")),
                    "is not MP4");
}

TEST(check_accepts_one_that_was_trimmed_between_key_frames)
{
    const char *const whole = clip_make(
        "open.mp4",
        "-f lavfi -i testsrc2=320x192:r=30:d=4 -g 30 -x264-params open-gop=1 -pix_fmt yuv420p");
    clip_make("trimmed.mp4", "-ss 1.4 -i '%s' -t 2 -c copy", whole);
    assert_string_equal(
        RUN_DIORAMA("check", write_show(ONE_LAYER("{ sprite = 'trimmed.mp4'; }"))).err, "");
}

TEST(check_counts_it_in_the_budget)
{
    const char *const config = write_show(
        "stage = { size = (1920, 1080); art_megabytes = 20; }; scenes = { shop = { layers = ("
        "{ sprite = { file = 'slides/2.mp4'; size = (1920, 1080); }; }); }; };");
    assert_contains(RUN_DIORAMA("check", config).err, "raise stage.art_megabytes");
}

TEST(check_names_the_package_that_is_missing)
{
    if (access(PKGLIBEXECDIR "/diorama-video", F_OK) == 0)
        skip();
    g_autofree char *variable = g_strconcat("DIORAMA_HELPER_DIR=", scratch_path("nothing"), NULL);
    const char *const config = write_show(ONE_LAYER("{ sprite = 'slides/2.mp4'; }"));
    assert_contains(
        run_program((const char *[]){"env", variable, diorama_path(), "check", config, NULL}).err,
        "needs the package diorama-video");
}

TEST(bench_says_what_to_export_one_that_cannot_keep_up)
{
    /* Each frame has a microsecond, which is too little on any machine. */
    clip_make("fast.mp4", "-f lavfi -i testsrc2=320x192:r=1000000 -frames 20" H264);
    const char *const config = write_show(ONE_LAYER("{ sprite = 'fast.mp4'; }"));
    const Outcome outcome = RUN_DIORAMA("bench", config, "--frames", "2");
    assert_contains(outcome.out, "fast.mp4 does not keep up");
    assert_contains(outcome.out, "Export it as H.264");
}

static void await_video_frames(const Kiosk *kiosk)
{
    const int64_t before = kiosk_number(kiosk, "/art/videos/0/frames");
    await(kiosk_number(kiosk, "/art/videos/0/frames") > before + 5);
}

/* Returns how many of the daemon's children were playing video. */
static int kill_video_helpers(const Kiosk *kiosk)
{
    int count = 0;
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; (name = g_dir_read_name(processes));) {
        g_autofree char *path = g_strdup_printf("/proc/%s/stat", name), *line = NULL;
        const char *const own =
            g_file_get_contents(path, &line, NULL, NULL) ? strstr(line, "(diorama-video) ") : NULL;
        if (own && g_ascii_strtoll(own + strlen("(diorama-video) S"), NULL, 10) == kiosk->pid)
            count += kill((pid_t)g_ascii_strtoll(name, NULL, 10), SIGKILL) == 0;
    }
    return count;
}

static void start_playing(Kiosk *kiosk, const char *path)
{
    g_autofree char *show =
        g_strdup_printf("sound = { device = 'file:FILE=%s,FORMAT=raw'; };" ONE_LAYER(
                            "{ sprite = '%s'; }, " SPINNER),
                        scratch_path("heard.raw"), path);
    kiosk_start(kiosk, show);
    await(!g_str_equal(kiosk_status(kiosk, "/art/videos/0/frames"), "null"));
    await_video_frames(kiosk);
}

static bool has_been_heard(void)
{
    g_autofree char *data = NULL;
    gsize bytes = 0;
    g_file_get_contents(scratch_path("heard.raw"), &data, &bytes, NULL);
    return bytes > 1 && memcmp(data, data + 1, bytes - 1) != 0;
}

static void a_video_that_fails_costs_only_itself(void **state)
{
    Kiosk *const kiosk = *state;
    start_playing(kiosk, clip_cut(pattern, "playing.mp4", 1));
    await(has_been_heard());
    assert_int_equal(kill_video_helpers(kiosk), 1);
    await_video_frames(kiosk);

    clip_cut(pattern, "playing.mp4", 0.5);
    kiosk_await(kiosk, "/art/state", "failing");
    assert_contains(kiosk_status(kiosk, "/art/faults/0"), "playing.mp4: is damaged");
    kiosk_await_frames(kiosk, 5);
    clip_cut(pattern, "playing.mp4", 1);
    kiosk_await(kiosk, "/art/state", "ok");
    await_video_frames(kiosk);
}

static void software_takes_over_from_a_decoder_that_fails(void **state)
{
    /* A machine that has such a decoder would not fail. */
    if (access("/dev/video10", F_OK) == 0)
        skip();
    Kiosk *const kiosk = *state;
    g_setenv("DIORAMA_BOARD_FILE", scratch_write("board", "brcm,bcm2837"), true);
    start_playing(kiosk, pattern);
    g_unsetenv("DIORAMA_BOARD_FILE");
    assert_contains(kiosk_log(kiosk), "software takes over");
    assert_string_equal(kiosk_status(kiosk, "/art/videos/0/decoder"), "software");
    assert_string_equal(kiosk_status(kiosk, "/art/state"), "ok");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(render_gives_the_exact_frame),
        cmocka_unit_test(a_state_ends_with_its_video_whose_last_frame_stays),
        cmocka_unit_test(a_video_among_slides_plays_from_its_turn),
        cmocka_unit_test(check_refuses_what_is_damaged_or_cut_short),
        cmocka_unit_test(check_accepts_one_that_was_trimmed_between_key_frames),
        cmocka_unit_test(check_counts_it_in_the_budget),
        cmocka_unit_test(check_names_the_package_that_is_missing),
        cmocka_unit_test(bench_says_what_to_export_one_that_cannot_keep_up),
        KIOSK_TEST(a_video_that_fails_costs_only_itself),
        KIOSK_TEST(software_takes_over_from_a_decoder_that_fails),
    };
    return cmocka_run_group_tests(tests, make_pattern, free_pattern);
}
