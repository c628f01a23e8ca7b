#include "daemon/calibrator.h"

#include <stdlib.h>

#include "base/alarm.h"
#include "base/log.h"
#include "daemon/cards.h"
#include "daemon/screen.h"

#define IDLE_USEC (60 * USEC_PER_SEC)
#define CHECK_USEC (250 * USEC_PER_MSEC)
#define MAX_SAMPLES 64
/* A touch this near the last one, in fractions of the device's range, is that finger bouncing. */
#define BOUNCE_DISTANCE 0.02F

/* In fractions of the screen. Three would give an answer; five also show up a slip. */
static const Point targets[] = {
    {0.1F, 0.1F}, {0.9F, 0.1F}, {0.9F, 0.9F}, {0.1F, 0.9F}, {0.5F, 0.5F}};
#define TARGET_COUNT ((int)G_N_ELEMENTS(targets))

struct Calibrator {
    Daemon *daemon;
    Client *client;
    Alarm *alarm;
    int64_t touched_usec;

    char *device; /* the one that touched the first target */
    int step;
    bool is_retry;
    Point touched[TARGET_COUNT], wanted[TARGET_COUNT]; /* in fractions of the panel */

    uint32_t finger;
    int sample_count; /* 0 while no finger is down */
    float xs[MAX_SAMPLES], ys[MAX_SAMPLES];
};

typedef struct {
    Client *client;
    const char *state_dir;
    char *device;
    Calibration calibration;
    bool is_overridden;
    GError *error;
} Result;

static void store_result(void *data)
{
    Result *result = data;
    calibrations_store(result->state_dir, result->device, result->calibration, &result->error);
}

static void report_result(void *data)
{
    Result *result = data;
    g_autofree char *numbers = calibration_format(result->calibration, ", ");
    g_autoptr(GString) text = g_string_new(NULL);
    if (result->error)
        g_string_printf(text,
                        "The calibration of %s could not be stored: %s\nTo keep it, put this "
                        "in the show:",
                        result->device, result->error->message);
    else if (result->is_overridden)
        g_string_printf(text,
                        "Calibrated %s, but the show's own touch.calibration comes first.\n"
                        "Take that out, or change it to:",
                        result->device);
    else
        g_string_printf(
            text, "Calibrated %s. It is stored and in use, and is the same as:", result->device);
    g_string_append_printf(text, "\n  touch = { calibration = (%s); };", numbers);
    log_info("calibrated %s: %s", result->device, numbers);
    (result->error ? client_fail : client_succeed)(result->client, text->str);
    client_unref(result->client);
    g_clear_error(&result->error);
    g_free(result->device);
    g_free(result);
}

static void stop(Calibrator *calibrator)
{
    Daemon *daemon = calibrator->daemon;
    g_clear_pointer(&daemon->calibrator, calibrator_free);
    input_set_raw(daemon->input, false);
    screen_refresh(daemon);
}

static void succeed(Calibrator *calibrator, Calibration calibration)
{
    Daemon *daemon = calibrator->daemon;
    const Show *show = screen_show(daemon);
    Result *result = g_new(Result, 1);
    *result = (Result){.client = client_ref(calibrator->client),
                       .state_dir = daemon->options->state_dir,
                       .device = g_steal_pointer(&calibrator->device),
                       .calibration = calibration,
                       .is_overridden = show && show->touch.calibration_given};
    input_set_calibration(daemon->input, result->device, calibration);
    worker_submit(daemon->worker, store_result, report_result, result);
    stop(calibrator);
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The first and last samples of a resistive panel are far out. */
static float median(float *samples, int count)
{
    qsort(samples, count, sizeof *samples, compare_floats);
    return samples[count / 2];
}

/* Turning on through the rest of the circle undoes a rotation. */
static Point target_on_panel(Point target, Rotation rotation)
{
    return panel_fraction_to_screen((Panel){{1, 1}, (Rotation)((4 - rotation) % 4)}, target);
}

static void take_point(Calibrator *calibrator, Point at, Rotation rotation)
{
    const Point last = calibrator->touched[(calibrator->step + TARGET_COUNT - 1) % TARGET_COUNT];
    if ((calibrator->step || calibrator->is_retry) &&
        hypotf(at.x - last.x, at.y - last.y) < BOUNCE_DISTANCE)
        return;
    calibrator->touched[calibrator->step] = at;
    calibrator->wanted[calibrator->step] = target_on_panel(targets[calibrator->step], rotation);
    calibrator->step = (calibrator->step + 1) % TARGET_COUNT;

    Calibration calibration;
    if (calibrator->step == 0 &&
        calibration_solve(calibrator->touched, calibrator->wanted, TARGET_COUNT, &calibration)) {
        succeed(calibrator, calibration);
        return;
    }
    calibrator->is_retry = calibrator->step == 0;
    screen_refresh(calibrator->daemon);
}

static bool follow_finger(Calibrator *calibrator, const Touch *touch)
{
    if (calibrator->sample_count)
        return touch->finger == calibrator->finger;
    const char *device = input_finger_device(calibrator->daemon->input, touch->finger);
    if (touch->phase != TOUCH_DOWN || !device)
        return false;
    if (calibrator->step == 0) {
        g_free(calibrator->device);
        calibrator->device = g_strdup(device);
    }
    calibrator->finger = touch->finger;
    return g_str_equal(device, calibrator->device);
}

void calibrator_touch(Calibrator *calibrator, const Touch *touch)
{
    if (!follow_finger(calibrator, touch))
        return;
    calibrator->touched_usec = g_get_monotonic_time();
    const int count = calibrator->sample_count;
    const Panel *panel = display_panel(calibrator->daemon->display);
    if (touch->phase == TOUCH_UP) {
        calibrator->sample_count = 0;
        if (panel && input_finger_device(calibrator->daemon->input, touch->finger))
            take_point(calibrator,
                       (Point){median(calibrator->xs, count), median(calibrator->ys, count)},
                       panel->rotation);
    } else if (count < MAX_SAMPLES) {
        calibrator->xs[count] = touch->at.x;
        calibrator->ys[count] = touch->at.y;
        calibrator->sample_count++;
    }
}

Player *calibrator_new_card(const Calibrator *calibrator, Panel panel)
{
    g_autofree char *caption =
        g_strdup_printf("%sTouch the centre of the target\n%d of %d",
                        calibrator->is_retry ? "Those did not line up. Once more:\n" : "",
                        calibrator->step + 1, TARGET_COUNT);
    return card_new_target(targets[calibrator->step], caption, panel);
}

static void on_check(void *data)
{
    Calibrator *calibrator = data;
    const int64_t now_usec = g_get_monotonic_time();
    if (client_is_connected(calibrator->client) &&
        now_usec - calibrator->touched_usec < IDLE_USEC) {
        alarm_set(calibrator->alarm, now_usec + CHECK_USEC);
        return;
    }
    client_fail(calibrator->client, "nobody touched the target for a minute; nothing has changed");
    stop(calibrator);
}

static const char *obstacle(const Daemon *daemon)
{
    if (daemon->calibrator)
        return "the screen is being calibrated already";
    if (!display_panel(daemon->display))
        return "there is no screen to show the targets on";
    if (!input_has_touch(daemon->input))
        return "there is no touch screen to calibrate; \"diorama ctl status\" lists the devices";
    return NULL;
}

void calibrator_start(Daemon *daemon, Client *client)
{
    if (obstacle(daemon)) {
        client_fail(client, obstacle(daemon));
        return;
    }
    Calibrator *calibrator = g_new(Calibrator, 1);
    *calibrator = (Calibrator){.daemon = daemon,
                               .client = client_ref(client),
                               .alarm = alarm_new(daemon->loop, on_check, calibrator),
                               .touched_usec = g_get_monotonic_time()};
    alarm_set(calibrator->alarm, 0);
    daemon->calibrator = calibrator;
    input_set_raw(daemon->input, true);
    screen_refresh(daemon);
}

void calibrator_free(Calibrator *calibrator)
{
    if (!calibrator)
        return;
    alarm_free(calibrator->alarm);
    client_unref(calibrator->client);
    g_free(calibrator->device);
    g_free(calibrator);
}
