#include "input/device.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <systemd/sd-device.h>
#include <unistd.h>

#include "base/alarm.h"
#include "base/json_text.h"
#include "base/log.h"

/* A few drivers stamp events themselves, from clocks of their own. */
#define OLDEST_EVENT_USEC (30 * USEC_PER_SEC)

struct Device {
    DeviceOptions options;
    char *path, *name;
    int fd;
    Evdev *evdev;
    InputDecoder *decoder;
    Keyboard *keyboard; /* NULL unless it can type */
    sd_event_source *source;
    Alarm *filter_alarm;
    Protocol protocol; /* NONE also where its positions are not wanted */
    const char *use;
    const char *calibration_source;
    bool grabbed;
};

static void on_touch(void *data, const Touch *touch)
{
    const InputHandler *handler = &((Device *)data)->options.handler;
    handler->on_touch(handler->data, touch);
}

static void on_key(void *data, int code, bool pressed, int64_t time_usec)
{
    Device *device = data;
    const InputHandler *handler = &device->options.handler;
    const char *line =
        device->keyboard ? keyboard_put(device->keyboard, code, pressed, time_usec) : NULL;
    /* The line comes first, in case its Enter leads to another scene. */
    if (line && device->options.on_line)
        device->options.on_line(handler->data, line, time_usec);
    if (handler->on_key)
        handler->on_key(handler->data, code, pressed, time_usec);
}

static void feed(Device *device, const struct input_event *event)
{
    const int64_t time_usec =
        (int64_t)event->input_event_sec * USEC_PER_SEC + (int64_t)event->input_event_usec;
    const int64_t now_usec = g_get_monotonic_time();
    const bool plausible = time_usec <= now_usec && time_usec > now_usec - OLDEST_EVENT_USEC;
    input_decoder_feed(device->decoder, (KernelEvent){plausible ? time_usec : now_usec, event->type,
                                                      event->code, event->value});
}

/* libevdev makes up the events that lead to the device's real state. They count as one frame. */
static void catch_up(Device *device)
{
    log_warning("%s: events came faster than they were read, and some were lost", device->name);
    if (device->keyboard)
        keyboard_note_lost_keys(device->keyboard, g_get_monotonic_time());
    struct input_event event;
    while (libevdev_next_event(device->evdev, LIBEVDEV_READ_FLAG_SYNC, &event) ==
           LIBEVDEV_READ_STATUS_SYNC)
        if (event.type != EV_SYN)
            feed(device, &event);
    feed(device, &(struct input_event){.type = EV_SYN, .code = SYN_REPORT});
}

/* Returns false if the device has failed. */
static bool read_dry(Device *device)
{
    /* Whatever came before now is read before the filter hears that the time has passed. */
    const int64_t now_usec = g_get_monotonic_time();
    struct input_event event;
    int result;
    while ((result = libevdev_next_event(device->evdev, LIBEVDEV_READ_FLAG_NORMAL, &event)) >= 0) {
        feed(device, &event);
        if (result == LIBEVDEV_READ_STATUS_SYNC)
            catch_up(device);
    }
    TouchFilter *filter = device_filter(device);
    touch_filter_advance(filter, now_usec);
    alarm_set(device->filter_alarm, touch_filter_deadline_usec(filter));
    return result == -EAGAIN;
}

/* A failure is left to on_readable, which hears of it too. */
static void on_filter_due(void *device)
{
    read_dry(device);
}

static int on_readable(sd_event_source *source G_GNUC_UNUSED, int fd G_GNUC_UNUSED, uint32_t events,
                       void *data)
{
    Device *device = data;
    /* A dead descriptor stays ready for ever, and libevdev reports its end as -EAGAIN. */
    if (!read_dry(device) || events & (EPOLLHUP | EPOLLERR)) {
        log_info("%s (%s) is gone", device->name, device->path);
        device->options.on_lost(device->options.owner, device);
    }
    return 0;
}

/* The system must go on hearing a bare power button, or it could not be shut down. */
static bool has_ordinary_keys(const Evdev *evdev)
{
    for (unsigned code = KEY_ESC; code <= KEY_MAX; code++) {
        const bool is_for_power = code == KEY_POWER || code == KEY_POWER2 || code == KEY_SLEEP ||
                                  code == KEY_SUSPEND || code == KEY_WAKEUP || code == KEY_RESTART;
        if (!is_for_power && libevdev_has_event_code(evdev, EV_KEY, code))
            return true;
    }
    return false;
}

/* Returns whether the device is ours alone to hear. */
static bool choose_use(Device *device)
{
    static const char *const uses[] = {
        [PROTOCOL_NONE] = "keys",
        [PROTOCOL_SINGLE] = "single touch",
        [PROTOCOL_A] = "multi-touch (protocol A)",
        [PROTOCOL_B] = "multi-touch",
    };
    const char *pattern = device->options.pattern;
    const Protocol protocol = protocol_of(device->evdev);
    if (protocol != PROTOCOL_NONE && !is_named_by(device->evdev, pattern) &&
        (pattern || is_touchpad(device->evdev))) {
        device->use = pattern ? "not used for touch: its name does not match touch.device"
                              : "not used for touch: it is a touchpad";
        return libevdev_has_event_code(device->evdev, EV_KEY, KEY_ENTER);
    }
    device->protocol = protocol;
    device->use = uses[protocol];
    return protocol != PROTOCOL_NONE || has_ordinary_keys(device->evdev);
}

static int start_reading(sd_event *loop, Device *device)
{
    device->fd = open(device->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (device->fd < 0)
        return -errno;
    const int result = libevdev_new_from_fd(device->fd, &device->evdev);
    if (result < 0)
        return result;
    if (protocol_of(device->evdev) == PROTOCOL_NONE &&
        !libevdev_has_event_type(device->evdev, EV_KEY))
        return -ENOTSUP;

    libevdev_set_clock_id(device->evdev, CLOCK_MONOTONIC);
    device->name = g_strstrip(g_utf8_make_valid(libevdev_get_name(device->evdev), -1));
    if (choose_use(device) && device->options.grab) {
        device->grabbed = libevdev_grab(device->evdev, LIBEVDEV_GRAB) == 0;
        if (!device->grabbed)
            log_warning("%s: another program has taken this device for itself", device->name);
    }
    const InputHandler handler = {.on_touch = on_touch, .on_key = on_key, .data = device};
    device->decoder =
        input_decoder_new(device->evdev, device->protocol, device->options.first_finger, handler);
    device->filter_alarm = alarm_new(loop, on_filter_due, device);
    return sd_event_add_io(loop, &device->source, device->fd, EPOLLIN, on_readable, device);
}

int device_open(sd_event *loop, const char *path, const DeviceOptions *options, Device **opened)
{
    Device *device = g_new(Device, 1);
    *device = (Device){.options = *options, .path = g_strdup(path), .fd = -1};
    const int result = start_reading(loop, device);
    if (result < 0) {
        device_free(device);
        return result;
    }
    log_info("%s (%s): %s", device->name, path, device->use);
    *opened = device;
    return 0;
}

void device_free(Device *device)
{
    if (!device)
        return;
    if (device->decoder)
        input_decoder_cancel(device->decoder, g_get_monotonic_time());
    input_decoder_free(device->decoder);
    keyboard_free(device->keyboard);
    alarm_free(device->filter_alarm);
    sd_event_source_disable_unref(device->source);
    libevdev_free(device->evdev);
    if (device->fd >= 0)
        close(device->fd);
    g_free(device->name);
    g_free(device->path);
    g_free(device);
}

const char *device_path(const Device *device)
{
    return device->path;
}

const char *device_name(const Device *device)
{
    return device->name;
}

bool device_is_touch(const Device *device)
{
    return device->protocol != PROTOCOL_NONE;
}

bool device_wants_keymap(const Device *device)
{
    static const unsigned telling_keys[] = {KEY_A, KEY_1, KEY_KP1};
    for (size_t i = 0; !device->keyboard && i < G_N_ELEMENTS(telling_keys); i++)
        if (libevdev_has_event_code(device->evdev, EV_KEY, telling_keys[i]))
            return true;
    return false;
}

void device_set_keymap(Device *device, Keymap *keymap)
{
    /* A scanner may go by this light to choose when to send Shift. */
    device->keyboard =
        keyboard_new(keymap, libevdev_get_event_value(device->evdev, EV_LED, LED_CAPSL));
}

bool device_owns_finger(const Device *device, uint32_t finger)
{
    return finger - device->options.first_finger < DECODER_MAX_CONTACTS;
}

TouchFilter *device_filter(const Device *device)
{
    return input_decoder_filter(device->decoder);
}

bool device_udev_calibration(const Device *device, Calibration *calibration)
{
    __attribute__((cleanup(sd_device_unrefp))) sd_device *record = NULL;
    struct stat node;
    const char *text;
    if (fstat(device->fd, &node) < 0 || sd_device_new_from_stat_rdev(&record, &node) < 0 ||
        sd_device_get_property_value(record, "LIBINPUT_CALIBRATION_MATRIX", &text) < 0)
        return false;
    if (calibration_parse(text, calibration))
        return true;
    log_warning("%s: udev's LIBINPUT_CALIBRATION_MATRIX is \"%s\", but should be six numbers",
                device->name, text);
    return false;
}

void device_set_calibration(Device *device, Calibration calibration, const char *source)
{
    input_decoder_set_calibration(device->decoder, calibration);
    device->calibration_source = source;
}

static json_object *list_ignored(const Device *device)
{
    g_auto(GStrv) spots = touch_filter_ignored(device_filter(device), g_get_monotonic_time());
    json_object *list = json_object_new_array();
    for (char **spot = spots; *spot; spot++)
        json_object_array_add(list, json_object_new_string(*spot));
    return list;
}

json_object *device_status(const Device *device)
{
    json_object *status = json_object_new_object();
    json_add_text(status, "name", device->name);
    json_add_text(status, "path", device->path);
    json_add_text(status, "use", device->use);
    json_add_flag(status, "grabbed", device->grabbed);
    if (device->keyboard)
        json_add_text(status, "layout", keyboard_layout(device->keyboard));
    if (device_is_touch(device)) {
        json_add_text(status, "calibration", device->calibration_source);
        json_object_object_add(status, "ignored", list_ignored(device));
    }
    return status;
}
