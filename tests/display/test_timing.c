/* Which mode is chosen, and how frames are paced in it. */
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "display/modes.h"
#include "display/pacer.h"
#include "owner.h"

/* As "1920x1080@60", then i for interlaced, * for preferred or ! for the kernel's command line. */
static drmModeModeInfo parse_mode(const char *text)
{
    int width = 0, height = 0, hz = 0;
    assert_true(sscanf(text, "%dx%d@%d", &width, &height, &hz) >= 2);
    const uint32_t type = strchr(text, '*')   ? DRM_MODE_TYPE_PREFERRED
                          : strchr(text, '!') ? DRM_MODE_TYPE_USERDEF
                                              : 0;
    return fake_mode(width, height, hz, type, strchr(text, 'i') ? DRM_MODE_FLAG_INTERLACE : 0);
}

static const char tv_4k[] = "3840x2160@30* 4096x2160@24 2560x1440@60 1920x1200@60 1920x1080@120 "
                            "1920x1080@60i 1920x1080@60 1920x1080@50 1920x1080@24 1280x720@60";

static void the_right_mode_is_chosen_in_any_order(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *offered, *asked, *chosen;
    } cases[] = {
        {tv_4k, "0x0", "1920x1080@60"},
        {tv_4k, "3840x2160", "3840x2160@30*"},
        {tv_4k, "1920x1080", "1920x1080@60"},
        {tv_4k, "1920x1080@50", "1920x1080@50"},
        {tv_4k, "1920x1080@24", "1920x1080@24"},
        {tv_4k, "1234x567@24", "1920x1080@60"},
        {"3440x1440@60* 2560x1080@60 1920x1080@60", "0x0", "2560x1080@60"},
        {"3840x1100@60* 1024x768@60", "0x0", "3840x1100@60*"},
        {"2560x1440@144* 2560x1440@60 1920x1080@60", "0x0", "2560x1440@60"},
        {"1360x768@60* 1920x1080@60 1280x720@60", "0x0", "1360x768@60*"},
        {"1920x1080@60i* 1280x1024@60 1280x720@60 720x480@60", "0x0", "1280x720@60"},
        {"1920x1080@30* 1920x1080@100", "0x0", "1920x1080@100"},
        {"1920x1080@60* 1280x720@60!", "0x0", "1280x720@60!"},
        {"400x1280@60*", "0x0", "400x1280@60*"},
        {"720x576@50i", "0x0", "720x576@50i"},
        {"640x480@60 1024x768@60 800x600@60", "0x0", "1024x768@60"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) names = g_strsplit(cases[i].offered, " ", 0);
        const int count = (int)g_strv_length(names);
        const drmModeModeInfo asked = parse_mode(cases[i].asked);
        const DisplaySettings settings = {.mode = {asked.hdisplay, asked.vdisplay},
                                          .refresh_hz = (float)asked.vrefresh};
        for (int first = 0; first < count; first++) {
            drmModeModeInfo modes[FAKE_MODES];
            for (int n = 0; n < count; n++)
                modes[n] = parse_mode(names[(first + n) % count]);
            const drmModeModeInfo *chosen = modes_choose(modes, count, &settings, UINT32_MAX);
            assert_string_equal(names[(first + (chosen - modes)) % count], cases[i].chosen);
        }
    }
}

/* How long 600 frames take where flips complete at once and each timer fires a little late. */
static int64_t time_of_600_frames(int64_t draw_usec)
{
    Pacer pacer;
    pacer_init(&pacer, 50);
    const int64_t start_usec = USEC_PER_SEC * 86400 * 60;
    int64_t now_usec = start_usec;
    for (int frame = 0; frame < 600; frame++) {
        pacer_begin_frame(&pacer, now_usec);
        now_usec += draw_usec;
        const int64_t due_usec = pacer_end_frame(&pacer, now_usec, 0);
        now_usec = MAX(now_usec, due_usec + 300);
    }
    return now_usec - start_usec;
}

static void a_timer_holds_the_rate_and_never_slows_a_slow_frame(G_GNUC_UNUSED void **state)
{
    for (int64_t draw_usec = 0; draw_usec < 50000; draw_usec += 1500) {
        const int64_t expected_usec = 600 * MAX(draw_usec, 20000);
        assert_in_range(time_of_600_frames(draw_usec), expected_usec, expected_usec + 300);
    }
}

static void a_real_refresh_is_never_waited_for_twice(G_GNUC_UNUSED void **state)
{
    Pacer pacer;
    pacer_init(&pacer, 59.94);
    /* This screen runs a little faster than it says. */
    for (unsigned frame = 1; frame < 10000; frame++) {
        const int64_t flip_usec = USEC_PER_SEC + frame * INT64_C(16600);
        pacer_begin_frame(&pacer, flip_usec - 16500);
        assert_int_equal(pacer_end_frame(&pacer, flip_usec, frame), flip_usec);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_right_mode_is_chosen_in_any_order),
        cmocka_unit_test(a_timer_holds_the_rate_and_never_slows_a_slow_frame),
        cmocka_unit_test(a_real_refresh_is_never_waited_for_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
