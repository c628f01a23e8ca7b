/* Fingers, keys and calibration, from a device's events to the show. */
#include "../input/fake_device.h"
#include "kiosk.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

/* This program's ioctl() answers for the fake devices. */
static void start(Kiosk *kiosk, const char *show)
{
    kiosk_start_self(kiosk, show);
    kiosk_await(kiosk, "/display/frames", "1");
}

static void press(int panel, int x, int y)
{
    fake_panel_land(panel, 0, x, y);
    fake_panel_lift(panel, 0);
}

TEST(two_fingers_land_on_a_turned_screen)
{
    Kiosk *const kiosk = *state;
    const int panel = fake_device_plug(kiosk->folder, "event0-panel");
    start(kiosk, "display = { rotate = 90; };" STILL_SHOW);
    assert_contains(kiosk_status(kiosk, "/devices"), "Fake [Glass] Panel");
    fake_panel_land(panel, 0, 250, 400);
    fake_panel_land(panel, 1, 600, 250);
    fake_panel_land(panel, 2, 590, 260);
    kiosk_await(kiosk, "/counters/score", "2");
    fake_device_unplug(kiosk->folder, "event0-panel", panel);
    await(!strstr(kiosk_status(kiosk, "/devices"), "Fake"));
}

TEST(a_key_acts_once_however_long_it_is_held)
{
    Kiosk *const kiosk = *state;
    const int keys = fake_device_plug(kiosk->folder, "event0-keys");
    start(kiosk, SMALL_STAGE "scenes = { s = { on_key = { KEY_ENTER = 'add enters 1';"
                             " KEY_A = 'add letters 1'; }; }; };");
    const int values[] = {1, 2, 2, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        fake_key(keys, KEY_ENTER, values[i]);
    fake_key(keys, KEY_A, 1);
    kiosk_await(kiosk, "/counters/letters", "1");
    assert_int_equal(kiosk_number(kiosk, "/counters/enters"), 1);
    close(keys);
}

TEST(lines_come_from_a_scanner_and_from_ctl)
{
    Kiosk *const kiosk = *state;
    const int keys = fake_device_plug(kiosk->folder, "event0-keys");
    g_setenv("XKB_DEFAULT_LAYOUT", "us", true);
    start(kiosk, SMALL_STAGE "counters = { code = ''; };"
                             "scenes = { s = { on_line = 'set code {line}'; }; };");
    const int codes[] = {KEY_A, KEY_A, KEY_ENTER};
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++) {
        fake_key(keys, codes[i], 1);
        fake_key(keys, codes[i], 0);
    }
    kiosk_await(kiosk, "/counters/code", "aa");
    assert_int_equal(CTL(kiosk, "line", "R  007").status, 0);
    assert_string_equal(kiosk_status(kiosk, "/counters/code"), "R  007");
    assert_contains(CTL(kiosk, "line").err, "needs some text");
    close(keys);
}

/* This panel has its axes swapped, and uses only the middle of its range. */
static void press_askew(int panel, double x, double y)
{
    press(panel, (int)(100 + 800 * y), (int)(900 - 800 * x));
}

static void touch_the_targets(int panel)
{
    const double targets[][2] = {{0.1, 0.1}, {0.9, 0.1}, {0.9, 0.9}, {0.1, 0.9}, {0.5, 0.5}};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        press_askew(panel, targets[i][0], targets[i][1]);
}

TEST(a_calibration_is_used_at_once_and_after_a_restart)
{
    Kiosk *const kiosk = *state;
    const int panel = fake_device_plug(kiosk->folder, "event0-panel");
    start(kiosk, STILL_SHOW);
    const int client = kiosk_connect(kiosk, "calibrate\n");
    kiosk_await(kiosk, "/state", "calibrating");
    assert_contains(CTL(kiosk, "calibrate").err, "already");
    touch_the_targets(panel);
    assert_contains(kiosk_read_line(client), "It is stored and in use");
    close(client);

    press_askew(panel, 0.25, 0.4);
    kiosk_await(kiosk, "/counters/score", "1");
    assert_int_equal(kiosk_stop(kiosk, SIGTERM), 0);
    start(kiosk, NULL);
    press_askew(panel, 0.25, 0.4);
    kiosk_await(kiosk, "/counters/score", "1");
    close(panel);
}

TEST(a_calibration_needs_a_panel_and_ends_with_its_client)
{
    Kiosk *const kiosk = *state;
    start(kiosk, STILL_SHOW);
    assert_contains(CTL(kiosk, "calibrate").err, "no touch screen");
    assert_int_equal(kiosk_stop(kiosk, SIGTERM), 0);

    const int panel = fake_device_plug(kiosk->folder, "event0-panel");
    start(kiosk, NULL);
    const int client = kiosk_connect(kiosk, "calibrate\n");
    kiosk_await(kiosk, "/state", "calibrating");
    press(panel, 250, 400);
    close(client);
    kiosk_await(kiosk, "/state", "playing");
    assert_int_equal(kiosk_number(kiosk, "/counters/score"), 0);
    close(panel);
}

TEST(an_unplugged_finger_is_no_calibration_touch)
{
    Kiosk *const kiosk = *state;
    const int panel = fake_device_plug(kiosk->folder, "event0-panel");
    const int other = fake_device_plug(kiosk->folder, "event1-panel");
    start(kiosk, STILL_SHOW);
    const int client = kiosk_connect(kiosk, "calibrate\n");
    kiosk_await(kiosk, "/state", "calibrating");
    fake_panel_land(other, 0, 700, 300);
    fake_device_unplug(kiosk->folder, "event1-panel", other);
    await(!strstr(kiosk_status(kiosk, "/devices"), "event1"));
    touch_the_targets(panel);
    assert_contains(kiosk_read_line(client), "It is stored and in use");
    close(client);
    close(panel);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return kiosk_be_the_daemon(argv);
    const struct CMUnitTest tests[] = {
        KIOSK_TEST(two_fingers_land_on_a_turned_screen),
        KIOSK_TEST(a_key_acts_once_however_long_it_is_held),
        KIOSK_TEST(lines_come_from_a_scanner_and_from_ctl),
        KIOSK_TEST(a_calibration_is_used_at_once_and_after_a_restart),
        KIOSK_TEST(an_unplugged_finger_is_no_calibration_touch),
        KIOSK_TEST(a_calibration_needs_a_panel_and_ends_with_its_client),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
