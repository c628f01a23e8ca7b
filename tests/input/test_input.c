#include "../support/support.h"
#include "fake_device.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"
#include "input/input.h"

typedef struct {
    const char *folder;
    sd_event *loop;
    Input *input;
    GString *story;
} Bench;

static void on_touch(void *data, const Touch *touch)
{
    Bench *bench = data;
    const char *phase =
        touch->cancelled ? "cancel" : (const char *[]){"down", "move", "up"}[touch->phase];
    /* As the calibrator does, whatever is becoming of the devices. */
    if (bench->input)
        input_finger_device(bench->input, touch->finger);
    g_string_append_printf(bench->story, "%s%u", phase, touch->finger);
    if (touch->phase != TOUCH_UP)
        g_string_append_printf(bench->story, "(%.0f,%.0f)", touch->at.x * 1000, touch->at.y * 1000);
    g_string_append_c(bench->story, ' ');
}

static void on_key(void *data, int code, bool pressed, int64_t time_usec G_GNUC_UNUSED)
{
    Bench *bench = data;
    g_string_append_printf(bench->story, "%s%s ", pressed ? "+" : "-",
                           libevdev_event_code_get_name(EV_KEY, code));
}

static void on_line(void *data, const char *line, int64_t time_usec G_GNUC_UNUSED)
{
    Bench *bench = data;
    g_string_append_printf(bench->story, "[%s] ", line);
}

static void start(Bench *bench, const TouchSettings *settings)
{
    const InputOptions options = {
        bench->folder, bench->folder, true, {on_touch, on_key, bench}, on_line};
    input_free(bench->input);
    bench->input = input_new(bench->loop, &options, settings);
}

static int set_up(void **state)
{
    static int count;
    g_autofree char *name = g_strdup_printf("input%d", count++);
    Bench *bench = *state = g_new0(Bench, 1);
    bench->folder = scratch_path(name);
    bench->story = g_string_new(NULL);
    fake_panel_set_truth(-1, 0, 0);
    return sd_event_new(&bench->loop);
}

static int tear_down(void **state)
{
    Bench *bench = *state;
    input_free(bench->input);
    sd_event_unref(bench->loop);
    g_string_free(bench->story, true);
    g_free(bench);
    return 0;
}

/* What has happened since the last call. The loop must come to rest: a spin fails here. */
static const char *story(Bench *bench)
{
    for (int turns = 0; sd_event_run(bench->loop, 0) > 0; turns++)
        assert_true(turns < 100);
    const char *told = g_intern_string(g_strchomp(bench->story->str));
    g_string_truncate(bench->story, 0);
    return told;
}

/* The same, once the filter's time has come for `part`. */
static const char *story_until(Bench *bench, const char *part)
{
    while (!strstr(bench->story->str, part))
        assert_true(sd_event_run(bench->loop, 20 * G_USEC_PER_SEC) > 0);
    return story(bench);
}

/* "absent" if there is no such device. */
static const char *detail(const Bench *bench, const char *name, const char *key)
{
    json_object *devices = input_status(bench->input);
    const char *value = "absent";
    for (size_t i = 0; i < json_object_array_length(devices); i++) {
        json_object *device = json_object_array_get_idx(devices, i);
        if (strstr(json_object_get_string(json_object_object_get(device, "name")), name))
            value = g_intern_string(json_object_get_string(json_object_object_get(device, key)));
    }
    json_object_put(devices);
    return value;
}

static void devices_are_used_by_what_they_can_do(void **state)
{
    Bench *bench = *state;
    const int pad = fake_device_plug(bench->folder, "event0-pad");
    const int keys = fake_device_plug(bench->folder, "event1-keys");
    fake_device_plug(bench->folder, "event2-power");
    fake_device_plug(bench->folder, "event3-tilt");
    start(bench, &(TouchSettings){0});
    assert_false(input_has_touch(bench->input));
    assert_contains(detail(bench, "Pad", "use"), "touchpad");
    assert_string_equal(detail(bench, "Keys", "grabbed"), "true");
    assert_string_equal(detail(bench, "Power", "grabbed"), "false");
    assert_string_equal(detail(bench, "Accelerometer", "use"), "absent");

    fake_key(pad, BTN_TOUCH, 1);
    fake_key(keys, KEY_ENTER, 1);
    fake_key(keys, KEY_ENTER, 2);
    fake_key(keys, KEY_ENTER, 0);
    assert_string_equal(story(bench), "+KEY_ENTER -KEY_ENTER");
}

static void panels_come_and_go_with_fingers_down(void **state)
{
    Bench *bench = *state;
    start(bench, &(TouchSettings){0});
    const int first = fake_device_plug(bench->folder, "event0-panel");
    input_scan(bench->input);
    const int second = fake_device_plug(bench->folder, "event1-panel");
    input_scan(bench->input);
    assert_string_equal(detail(bench, "Panel", "grabbed"), "true");

    fake_panel_land(first, 0, 100, 200);
    fake_panel_land(first, 1, 300, 400);
    assert_string_equal(story(bench), "down0(100,200) down1(300,400)");
    fake_panel_land(second, 0, 500, 600);
    assert_string_equal(story(bench), "down256(500,600)");
    fake_device_unplug(bench->folder, "event0-panel", first);
    assert_string_equal(story(bench), "cancel0 cancel1");

    /* Back under the same name, with no word from udev. */
    const int again = fake_device_plug(bench->folder, "event0-panel");
    while (!input_finger_device(bench->input, 512))
        assert_true(sd_event_run(bench->loop, 20 * G_USEC_PER_SEC) > 0);
    fake_panel_land(again, 0, 1, 2);
    assert_string_equal(story(bench), "down512(1,2)");
}

static void lost_events_cancel_and_never_tap(void **state)
{
    Bench *bench = *state;
    const int panel = fake_device_plug(bench->folder, "event0-panel");
    start(bench, &(TouchSettings){0});
    fake_panel_land(panel, 0, 100, 200);
    fake_panel_land(panel, 1, 300, 400);
    story(bench);

    fake_panel_set_truth(900, 700, 800);
    fake_device_send(panel, EV_SYN, SYN_DROPPED, 0);
    assert_string_equal(story(bench), "cancel0 cancel1");
    fake_panel_lift(panel, 0);
    assert_string_equal(story(bench), "");

    /* It lands where the unseen finger was, so the kernel sends no position. */
    fake_device_send(panel, EV_ABS, ABS_MT_TRACKING_ID, 901);
    fake_device_send(panel, EV_SYN, SYN_REPORT, 0);
    assert_string_equal(story(bench), "down0(700,800)");
}

static void a_finger_already_down_is_not_a_tap(void **state)
{
    Bench *bench = *state;
    const int panel = fake_device_plug(bench->folder, "event0-panel");
    fake_panel_set_truth(900, 700, 800);
    start(bench, &(TouchSettings){0});
    fake_device_send(panel, EV_ABS, ABS_MT_POSITION_X, 710);
    fake_device_send(panel, EV_SYN, SYN_REPORT, 0);
    fake_panel_lift(panel, 0);
    fake_device_send(panel, EV_ABS, ABS_MT_TRACKING_ID, 901);
    fake_device_send(panel, EV_SYN, SYN_REPORT, 0);
    assert_string_equal(story(bench), "down0(710,800)");
}

static void the_show_may_name_its_device(void **state)
{
    Bench *bench = *state;
    const int panel = fake_device_plug(bench->folder, "event0-panel");
    const int keys = fake_device_plug(bench->folder, "event1-keys");
    start(bench, &(TouchSettings){.device = "*FILM"});
    fake_panel_land(panel, 0, 1, 2);
    fake_key(keys, KEY_A, 1);
    assert_string_equal(story(bench), "+KEY_A");
    assert_contains(detail(bench, "Panel", "use"), "touch.device");

    input_configure(bench->input, &(TouchSettings){.device = "fake [glass] panel"});
    fake_panel_land(panel, 1, 3, 4);
    assert_contains(story(bench), "(3,4)");
}

static const char *tap(Bench *bench, int panel)
{
    fake_panel_land(panel, 0, 100, 200);
    fake_panel_lift(panel, 0);
    return story_until(bench, "up");
}

static void the_shows_calibration_beats_a_stored_one(void **state)
{
    Bench *bench = *state;
    const int panel = fake_device_plug(bench->folder, "event0-panel");
    const Calibration mirror = {{-1, 0, 1, 0, 1, 0}};
    assert_true(calibrations_store(bench->folder, "Fake [Glass] Panel", mirror, NULL));
    assert_true(calibrations_store(bench->folder, "Another", CALIBRATION_NONE, NULL));
    start(bench, &(TouchSettings){0});
    assert_string_equal(tap(bench, panel), "down0(900,200) up0");

    input_configure(bench->input, &(TouchSettings){.calibration_given = true,
                                                   .calibration = {{0, 1, 0, 1, 0, 0}}});
    assert_string_equal(tap(bench, panel), "down0(200,100) up0");
    input_set_raw(bench->input, true);
    assert_string_equal(tap(bench, panel), "down0(100,200) up0");
}

static void a_reload_cancels_the_fingers_of_every_device_that_it_drops(void **state)
{
    Bench *bench = *state;
    const int first = fake_device_plug(bench->folder, "event0-panel");
    const int second = fake_device_plug(bench->folder, "event1-panel");
    start(bench, &(TouchSettings){0});
    fake_panel_land(first, 0, 100, 200);
    fake_panel_land(second, 0, 300, 400);
    story(bench);
    input_configure(bench->input, &(TouchSettings){.device = "other"});
    assert_string_equal(story(bench), "cancel0 cancel256");
}

static void a_resistive_press_with_one_sample_lands_by_itself(void **state)
{
    Bench *bench = *state;
    const int film = fake_device_plug(bench->folder, "event0-film");
    start(bench, &(TouchSettings){0});
    fake_device_send(film, EV_ABS, ABS_X, 300);
    fake_key(film, BTN_TOUCH, 1);
    assert_string_equal(story_until(bench, "down"), "down0(300,0)");
}

static void the_status_names_a_spot_that_is_ignored(void **state)
{
    Bench *bench = *state;
    const int panel = fake_device_plug(bench->folder, "event0-panel");
    start(bench, &(TouchSettings){0});
    assert_string_equal(detail(bench, "Panel", "ignored"), "[ ]");
    /* They are read late, as after a stall, and keep their times. */
    const int64_t now_usec = g_get_monotonic_time();
    for (int left = 20; left; left--) {
        fake_device_set_time(now_usec - left * 100 * USEC_PER_MSEC);
        fake_panel_land(panel, 0, 100, 200);
        fake_panel_lift(panel, 0);
    }
    fake_device_set_time(0);
    assert_string_equal(story(bench), "down0(100,200) up0 down0(100,200) up0 down0(100,200) up0");
    assert_contains(detail(bench, "Panel", "ignored"), "phantom touches 10% across and 20% down");
}

static void two_scanners_do_not_mix(void **state)
{
    Bench *bench = *state;
    const int first = fake_device_plug(bench->folder, "event0-keys");
    const int second = fake_device_plug(bench->folder, "event1-keys");
    g_setenv("XKB_DEFAULT_LAYOUT", "us", true);
    start(bench, &(TouchSettings){0});
    assert_string_equal(detail(bench, "Keys", "layout"), "English (US)");
    fake_key(first, KEY_LEFTSHIFT, 1);
    fake_key(first, KEY_A, 1);
    story(bench);
    fake_key(second, KEY_A, 1);
    fake_key(second, KEY_A, 2);
    fake_key(second, KEY_ENTER, 1);
    assert_string_equal(story(bench), "+KEY_A [a] +KEY_ENTER");
    fake_key(first, KEY_ENTER, 1);
    assert_string_equal(story(bench), "[A] +KEY_ENTER");
}

static float stored_shift(const char *folder, const char *device)
{
    g_autoptr(GKeyFile) calibrations = calibrations_load(folder);
    Calibration calibration;
    return calibrations_get(calibrations, device, &calibration) ? calibration.m[2] : 0;
}

static void a_calibration_outlasts_the_varying_parts_of_a_name(void **state G_GNUC_UNUSED)
{
    const char *folder = scratch_path("stored");
    /* As release 0.1.0 wrote it. */
    scratch_write("stored/calibration", "[device 10-0038 generic ft5x06 %2879%29]\n"
                                        "matrix=1.00000 0.00000 1.00000 0.00000 1.00000 0.00000\n\n"
                                        "[device 10-0038 generic ft5x06 %2800%29]\n"
                                        "matrix=1.00000 0.00000 2.00000 0.00000 1.00000 0.00000\n");
    assert_float_equal(stored_shift(folder, "10-0038 generic ft5x06 (79)"), 1, 0);
    assert_float_equal(stored_shift(folder, "4-0038 generic ft5x06 (8d)"), 2, 0);
    assert_float_equal(stored_shift(folder, "generic ft5x06"), 2, 0);
    assert_float_equal(stored_shift(folder, "10-005d Goodix Capacitive TouchScreen"), 0, 0);

    assert_true(calibrations_store(folder, "6-0038 generic ft5x06 (00)",
                                   (Calibration){{1, 0, 3, 0, 1, 0}}, NULL));
    assert_float_equal(stored_shift(folder, "10-0038 generic ft5x06 (79)"), 3, 0);
}

static void udevs_matrix_is_six_numbers(void **state G_GNUC_UNUSED)
{
    Calibration calibration;
    assert_true(calibration_parse(" 0 -1 1.0  1 0 0 ", &calibration));
    assert_float_equal(calibration_apply(calibration, (Point){0.1F, 0.2F}).x, 0.8, 1e-6);
    const char *const bad[] = {
        NULL, "", "1 0 0 0 1", "1 0 0 0 1 0 0", "1 0 0 0 1 nan", "1 0 0 0 1 1001"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(calibration_parse(bad[i], &calibration));
}

static void any_mounting_is_solved_and_a_slip_is_refused(void **state G_GNUC_UNUSED)
{
    const Point targets[] = {{0.1F, 0.1F}, {0.9F, 0.1F}, {0.9F, 0.9F}, {0.1F, 0.9F}, {0.5F, 0.5F}};
    for (uint64_t seed = 0; seed < 200; seed++) {
        Random random = {seed};
        const Point turn = point_from_angle(random_in(&random, (Range){0, 360}));
        const float scale = random_in(&random, (Range){0.1F, 1}), flip = seed % 2 ? -1 : 1;
        const Calibration mounting = {{turn.x * scale * flip, -turn.y * scale, 0.4F,
                                       turn.y * scale * flip, turn.x * scale, 0.3F}};
        Point touched[5];
        for (int i = 0; i < 5; i++)
            touched[i] = calibration_apply(mounting, targets[i]);
        Calibration solved;
        assert_true(calibration_solve(touched, targets, 5, &solved));
        const Point back = calibration_apply(solved, calibration_apply(mounting, (Point){0.3F, 1}));
        assert_float_equal(back.x, 0.3, 1e-4);
        assert_float_equal(back.y, 1, 1e-4);

        touched[seed % 5] = touched[(seed + 1) % 5];
        assert_false(calibration_solve(touched, targets, 5, &solved));
    }
    assert_false(calibration_solve((Point[5]){{0}}, targets, 5, &(Calibration){{0}}));
}

int main(void)
{
#define ON_BENCH(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        ON_BENCH(devices_are_used_by_what_they_can_do),
        ON_BENCH(panels_come_and_go_with_fingers_down),
        ON_BENCH(lost_events_cancel_and_never_tap),
        ON_BENCH(a_finger_already_down_is_not_a_tap),
        ON_BENCH(the_show_may_name_its_device),
        ON_BENCH(the_shows_calibration_beats_a_stored_one),
        ON_BENCH(a_reload_cancels_the_fingers_of_every_device_that_it_drops),
        ON_BENCH(a_resistive_press_with_one_sample_lands_by_itself),
        ON_BENCH(the_status_names_a_spot_that_is_ignored),
        ON_BENCH(two_scanners_do_not_mix),
        cmocka_unit_test(a_calibration_outlasts_the_varying_parts_of_a_name),
        cmocka_unit_test(udevs_matrix_is_six_numbers),
        cmocka_unit_test(any_mounting_is_solved_and_a_slip_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
