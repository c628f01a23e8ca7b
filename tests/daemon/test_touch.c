/* Started with "run", this program is the daemon, reading stand-in devices beside its show. */
#include "../input/fake_device.h"
#include "rig.h"
#include "shows.h"

#include <unistd.h>

#include "daemon/daemon.h"

#define TURNED_SHOW                                                                                \
    STAGE "display = { rotate = 90; };\n"                                                          \
          "scenes = { " SCENE("shop", "#f00", "on_key = { KEY_ENTER = \"add keys 1\"; };") " };"

static const RigOptions with_devices = {.program = "/proc/self/exe"};

static int be_the_daemon(char **argv)
{
    daemon_block_signals();
    g_autofree char *folder = g_path_get_dirname(argv[2]);
    const DaemonOptions options = {.config = argv[2],
                                   .socket = argv[6],
                                   .input_folder = folder,
                                   .display = {.kind = DISPLAY_HEADLESS, .size = {240, 320}},
                                   .player = {.state_dir = argv[8]}};
    return !daemon_run(&options, NULL);
}

/* Returns once the daemon has read it and drawn what follows. */
static void tap(const Rig *rig, int panel, int x, int y)
{
    fake_panel_land(panel, 0, x, y);
    fake_panel_lift(panel, 0);
    rig_ask(rig, "send add keys 0");
}

static void touch_turns_with_the_picture_and_keys_work(void **state)
{
    Rig *rig = *state;
    const int panel = fake_device_plug(rig->folder, "event0-panel");
    const int keys = fake_device_plug(rig->folder, "event1-keys");
    rig_start(rig, TURNED_SHOW, &with_devices);
    rig_await_number(rig, "/display/frames", 1);
    tap(rig, panel, 100, 100);
    assert_string_equal(rig_status(rig, "/counters/score"), "0");
    tap(rig, panel, 900, 100);
    assert_string_equal(rig_status(rig, "/counters/score"), "1");

    fake_key(keys, KEY_ENTER, 1);
    fake_key(keys, KEY_ENTER, 2);
    fake_key(keys, KEY_ENTER, 0);
    rig_await(rig, "/counters/keys", "1");
    fake_device_unplug(rig->folder, "event1-keys", keys);
    rig_await(rig, "/devices/1", "null");
}

/* A panel that covers half of its range, mirrored, and is square to the turned picture. */
static void tap_crooked(const Rig *rig, int panel, Point on_screen)
{
    tap(rig, panel, (int)(700 - on_screen.x * 500), (int)(200 + on_screen.y * 500));
}

static void calibration_corrects_a_crooked_panel_for_good(void **state)
{
    const Point targets[] = {{0.1F, 0.1F}, {0.9F, 0.1F}, {0.9F, 0.9F}, {0.1F, 0.9F}, {0.5F, 0.5F}};
    Rig *rig = *state;
    const int panel = fake_device_plug(rig->folder, "event0-panel");
    rig_start(rig, TURNED_SHOW, &with_devices);
    const int client = rig_connect(rig, "calibrate");
    rig_await(rig, "/state", "calibrating");
    assert_contains(rig_ask(rig, "calibrate"), "already");
    assert_int_not_equal(rig_pixel(rig, 216, 32), rig_pixel(rig, 24, 32));

    /* The first try goes round in the wrong order, and in the second a finger bounces. */
    for (int i = 0; i < 5; i++)
        tap_crooked(rig, panel, targets[4 - i]);
    assert_string_equal(rig_status(rig, "/state"), "calibrating");
    tap_crooked(rig, panel, targets[0]);
    for (int i = 0; i < 5; i++)
        tap_crooked(rig, panel, targets[i]);
    assert_contains(rig_read_line(client), "is stored and in use");
    close(client);
    assert_string_equal(rig_status(rig, "/counters/score"), "0");

    for (int run = 0; run < 2; run++) {
        rig_ask(rig, "send set score 0");
        tap_crooked(rig, panel, (Point){0.24F, 0.32F});
        tap_crooked(rig, panel, (Point){0.26F, 0.32F});
        tap_crooked(rig, panel, (Point){0.24F, 0.35F});
        assert_string_equal(rig_status(rig, "/counters/score"), "1");
        assert_int_equal(rig_stop(rig, SIGTERM), 0);
        rig_start(rig, NULL, &with_devices);
    }
}

static void calibration_needs_a_panel_and_ends_with_its_client(void **state)
{
    Rig *rig = *state;
    const int panel = fake_device_plug(rig->folder, "event0-panel");
    rig_start(rig, TURNED_SHOW, &with_devices);
    const int client = rig_connect(rig, "calibrate");
    rig_await(rig, "/state", "calibrating");
    close(client);
    rig_await(rig, "/state", "playing");
    assert_string_equal(rig_status(rig, "/devices/0/calibration"), "none");

    fake_device_unplug(rig->folder, "event0-panel", panel);
    rig_await(rig, "/devices/0", "null");
    assert_contains(rig_ask(rig, "calibrate"), "no touch screen");
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return be_the_daemon(argv);
    const struct CMUnitTest tests[] = {
        RIG_TEST(touch_turns_with_the_picture_and_keys_work),
        RIG_TEST(calibration_corrects_a_crooked_panel_for_good),
        RIG_TEST(calibration_needs_a_panel_and_ends_with_its_client),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
