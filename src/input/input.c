#include "input/input.h"

#include <errno.h>

#include "base/alarm.h"
#include "base/hotplug.h"
#include "base/log.h"
#include "input/device.h"

/* One plug brings a burst of announcements, which one scan can answer. */
#define GATHER_USEC (10 * USEC_PER_MSEC)
#define RETRY_USEC (250 * USEC_PER_MSEC)

struct Input {
    sd_event *loop;
    InputOptions options;
    TouchSettings settings; /* its `device` is `pattern` */
    char *pattern;
    GKeyFile *calibrations;
    Keymap *keymap; /* NULL until a keyboard is found */
    bool raw;
    sd_device_monitor *monitor;
    Alarm *scan_alarm;
    GPtrArray *devices;
    uint32_t next_first_finger;
};

static void calibrate_device(const Input *input, Device *device)
{
    Calibration calibration = CALIBRATION_NONE;
    const char *source = "none";
    if (input->raw || !device_is_touch(device)) {
        source = "being measured";
    } else if (input->settings.calibration_given) {
        calibration = input->settings.calibration;
        source = "the show's";
    } else if (calibrations_get(input->calibrations, device_name(device), &calibration)) {
        source = "ctl calibrate";
    } else if (device_udev_calibration(device, &calibration)) {
        source = "udev";
    }
    device_set_calibration(device, calibration, source);
    touch_filter_expect_one_finger(device_filter(device), input->raw);
}

static void calibrate_all(const Input *input)
{
    for (unsigned i = 0; i < input->devices->len; i++)
        calibrate_device(input, input->devices->pdata[i]);
}

/* It leaves the list first, since whoever hears its fingers go may look through that. */
static void close_device(Input *input, Device *device)
{
    g_ptr_array_remove(input->devices, device);
    device_free(device);
}

static void close_all(Input *input)
{
    while (input->devices->len)
        close_device(input, input->devices->pdata[0]);
}

static void give_keymap(Input *input, Device *device)
{
    if (!input->keymap)
        input->keymap = keymap_load(KEYBOARD_SETTINGS);
    if (input->keymap)
        device_set_keymap(device, input->keymap);
}

static void on_lost(void *owner, Device *device)
{
    Input *input = owner;
    close_device(input, device);
    /* After a quick replug, its successor may have been announced already, under the same path. */
    alarm_set_sooner(input->scan_alarm, g_get_monotonic_time() + RETRY_USEC);
}

static gboolean has_path(const void *device, const void *path)
{
    return g_str_equal(device_path(device), path);
}

static void open_device(Input *input, const char *path)
{
    const DeviceOptions options = {
        .pattern = input->pattern,
        .grab = input->options.grab,
        .first_finger = input->next_first_finger,
        .handler = input->options.handler,
        .on_line = input->options.on_line,
        .on_lost = on_lost,
        .owner = input,
    };
    Device *device;
    const int result = device_open(input->loop, path, &options, &device);
    if (result == 0) {
        g_ptr_array_add(input->devices, device);
        input->next_first_finger += DECODER_MAX_CONTACTS;
        if (device_wants_keymap(device))
            give_keymap(input, device);
    } else if (result == -EACCES) {
        log_warning("%s: permission denied; Diorama's user must be in the group \"input\"", path);
    } else if (result != -ENOTSUP && result != -ENODEV && result != -ENOENT) {
        log_warning("%s: %s", path, g_strerror(-result));
    }
}

void input_scan(Input *input)
{
    g_autoptr(GDir) folder = g_dir_open(input->options.folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(input->options.folder, name, NULL);
        if (g_str_has_prefix(name, "event") &&
            !g_ptr_array_find_with_equal_func(input->devices, path, has_path, NULL))
            open_device(input, path);
    }
    /* udev may only now have recorded the matrix of a device that was opened earlier. */
    calibrate_all(input);
}

static void on_scan_due(void *input)
{
    input_scan(input);
}

/* udev speaks once it has set a node's permissions, so one that was refused is tried again. */
static int on_uevent(sd_device_monitor *monitor G_GNUC_UNUSED, sd_device *device G_GNUC_UNUSED,
                     void *data)
{
    Input *input = data;
    alarm_set_sooner(input->scan_alarm, g_get_monotonic_time() + GATHER_USEC);
    return 0;
}

static void copy_settings(Input *input, const TouchSettings *settings)
{
    input->settings = *settings;
    input->settings.device = input->pattern;
}

Input *input_new(sd_event *loop, const InputOptions *options, const TouchSettings *settings)
{
    Input *input = g_new(Input, 1);
    *input = (Input){
        .loop = loop,
        .options = *options,
        .pattern = g_strdup(settings->device),
        .calibrations = calibrations_load(options->state_dir),
        .devices = g_ptr_array_new(),
        .scan_alarm = alarm_new(loop, on_scan_due, input),
    };
    copy_settings(input, settings);
    input->monitor = hotplug_listen(loop, (const char *[]){"input", NULL}, on_uevent, input);
    input_scan(input);
    return input;
}

void input_free(Input *input)
{
    if (!input)
        return;
    alarm_free(input->scan_alarm);
    sd_device_monitor_unref(input->monitor);
    close_all(input);
    g_ptr_array_unref(input->devices);
    xkb_keymap_unref(input->keymap);
    g_key_file_unref(input->calibrations);
    g_free(input->pattern);
    g_free(input);
}

void input_configure(Input *input, const TouchSettings *settings)
{
    const bool other_devices = g_strcmp0(settings->device, input->pattern) != 0;
    if (other_devices) {
        close_all(input);
        g_free(input->pattern);
        input->pattern = g_strdup(settings->device);
    }
    copy_settings(input, settings);
    if (other_devices)
        input_scan(input);
    else
        calibrate_all(input);
}

bool input_has_touch(const Input *input)
{
    for (unsigned i = 0; i < input->devices->len; i++)
        if (device_is_touch(input->devices->pdata[i]))
            return true;
    return false;
}

const char *input_finger_device(const Input *input, uint32_t finger)
{
    for (unsigned i = 0; i < input->devices->len; i++)
        if (device_owns_finger(input->devices->pdata[i], finger))
            return device_name(input->devices->pdata[i]);
    return NULL;
}

void input_set_raw(Input *input, bool raw)
{
    input->raw = raw;
    calibrate_all(input);
}

void input_set_calibration(Input *input, const char *device, Calibration calibration)
{
    calibrations_set(input->calibrations, device, calibration);
    calibrate_all(input);
}

json_object *input_status(const Input *input)
{
    json_object *status = json_object_new_array();
    for (unsigned i = 0; i < input->devices->len; i++)
        json_object_array_add(status, device_status(input->devices->pdata[i]));
    return status;
}
