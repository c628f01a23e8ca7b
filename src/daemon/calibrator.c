#include "daemon/calibrator.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "daemon/notices.h"

#define IDLE_USEC (60 * USEC_PER_SEC)
#define MAX_SAMPLES 64
/* A touch this near the last one, in fractions of the device's range, is that finger bouncing. */
#define BOUNCE_DISTANCE 0.02F

/* In fractions of the screen. Three would give an answer; five also show up a slip. */
static const Point targets[] = {
    {0.1F, 0.1F}, {0.9F, 0.1F}, {0.9F, 0.9F}, {0.1F, 0.9F}, {0.5F, 0.5F}};
#define TARGET_COUNT ((int)G_N_ELEMENTS(targets))

struct Calibrator {
    CalibratorOptions options;
    bool has_succeeded;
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

static void succeed(Calibrator *calibrator, Calibration calibration)
{
    const CalibratorOptions *options = &calibrator->options;
    Result *result = g_new(Result, 1);
    *result = (Result){.client = client_ref(options->client),
                       .state_dir = options->state_dir,
                       .device = g_steal_pointer(&calibrator->device),
                       .calibration = calibration,
                       .is_overridden = options->is_overridden};
    calibrator->has_succeeded = true;
    input_set_calibration(options->input, result->device, calibration);
    worker_submit(options->worker, store_result, report_result, result);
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
    if ((calibrator->step || calibrator->is_retry) && point_distance(at, last) < BOUNCE_DISTANCE)
        return;
    calibrator->touched[calibrator->step] = at;
    calibrator->wanted[calibrator->step] = target_on_panel(targets[calibrator->step], rotation);
    calibrator->step = (calibrator->step + 1) % TARGET_COUNT;

    Calibration calibration;
    if (calibrator->step == 0 &&
        calibration_solve(calibrator->touched, calibrator->wanted, TARGET_COUNT, &calibration))
        succeed(calibrator, calibration);
    calibrator->is_retry = calibrator->step == 0;
}

static bool follow_finger(Calibrator *calibrator, const Touch *touch)
{
    if (calibrator->sample_count)
        return touch->finger == calibrator->finger;
    const char *device = input_finger_device(calibrator->options.input, touch->finger);
    if (touch->phase != TOUCH_DOWN || !device)
        return false;
    if (calibrator->step == 0) {
        g_free(calibrator->device);
        calibrator->device = g_strdup(device);
    }
    calibrator->finger = touch->finger;
    return g_str_equal(device, calibrator->device);
}

bool calibrator_touch(Calibrator *calibrator, const Touch *touch, const Panel *panel)
{
    if (calibrator->has_succeeded || !follow_finger(calibrator, touch))
        return false;
    calibrator->touched_usec = g_get_monotonic_time();
    const int count = calibrator->sample_count;
    const int step = calibrator->step;
    if (touch->phase == TOUCH_UP) {
        calibrator->sample_count = 0;
        if (panel && !touch->cancelled)
            take_point(calibrator,
                       (Point){median(calibrator->xs, count), median(calibrator->ys, count)},
                       panel->rotation);
    } else if (count < MAX_SAMPLES) {
        calibrator->xs[count] = touch->at.x;
        calibrator->ys[count] = touch->at.y;
        calibrator->sample_count++;
    }
    return calibrator->step != step;
}

Player *calibrator_new_notice(const Calibrator *calibrator, Panel panel)
{
    g_autofree char *caption =
        g_strdup_printf("%sTouch the centre of the target\n%d of %d",
                        calibrator->is_retry ? "Those did not line up. Once more:\n" : "",
                        calibrator->step + 1, TARGET_COUNT);
    return notice_new_target(targets[calibrator->step], caption, panel);
}

bool calibrator_is_over(const Calibrator *calibrator, int64_t now_usec)
{
    return calibrator->has_succeeded || !client_is_connected(calibrator->options.client) ||
           now_usec - calibrator->touched_usec >= IDLE_USEC;
}

Calibrator *calibrator_new(const CalibratorOptions *options)
{
    Calibrator *calibrator = g_new(Calibrator, 1);
    *calibrator = (Calibrator){.options = *options, .touched_usec = g_get_monotonic_time()};
    client_ref(options->client);
    input_set_raw(options->input, true);
    return calibrator;
}

void calibrator_free(Calibrator *calibrator)
{
    if (!calibrator)
        return;
    input_set_raw(calibrator->options.input, false);
    if (!calibrator->has_succeeded)
        client_fail(calibrator->options.client,
                    "the targets were not all touched in time; nothing has changed");
    client_unref(calibrator->options.client);
    g_free(calibrator->device);
    g_free(calibrator);
}
