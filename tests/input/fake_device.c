#include "fake_device.h"

#include "../support/support.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SLOTS 4
#define END (-1)

typedef struct {
    const char *kind, *name;
    int keys[4], axes[8], properties[2];
} Model;

static const Model models[] = {
    {"-panel",
     "Fake [Glass] Panel",
     {BTN_TOUCH, END},
     {ABS_X, ABS_Y, ABS_MT_SLOT, ABS_MT_POSITION_X, ABS_MT_POSITION_Y, ABS_MT_TRACKING_ID, END},
     {INPUT_PROP_DIRECT, END}},
    {"-film", "Fake Film", {BTN_TOUCH, END}, {ABS_X, ABS_Y, ABS_PRESSURE, END}, {END}},
    {"-pad", "Fake Pad", {BTN_TOUCH, BTN_TOOL_FINGER, BTN_LEFT, END}, {ABS_X, ABS_Y, END}, {END}},
    {"-keys", "Fake Keys", {KEY_ENTER, KEY_A, KEY_LEFTSHIFT, END}, {END}, {END}},
    {"-power", "Fake Power Button", {KEY_POWER, END}, {END}, {END}},
    {"-tilt", "Fake Accelerometer", {END}, {ABS_X, ABS_Y, ABS_Z, END}, {END}},
};

static int true_id = -1, true_x, true_y;

void fake_panel_set_truth(int tracking_id, int x, int y)
{
    true_id = tracking_id;
    true_x = x;
    true_y = y;
}

static const Model *model_of(int fd)
{
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autofree char *path = g_file_read_link(link, NULL);
    for (size_t i = 0; path && i < G_N_ELEMENTS(models); i++)
        if (g_str_has_suffix(path, models[i].kind))
            return &models[i];
    return NULL;
}

static void set_bits(uint8_t *bits, const int *codes)
{
    for (; *codes != END; codes++)
        bits[*codes / 8] |= 1 << *codes % 8;
}

static void tell_slots(int32_t *reply)
{
    const int code = reply[0];
    for (int slot = 0; slot < SLOTS; slot++)
        reply[1 + slot] = code == ABS_MT_TRACKING_ID ? -1 : 0;
    reply[1] = code == ABS_MT_TRACKING_ID ? true_id : code == ABS_MT_POSITION_X ? true_x : true_y;
}

static void answer(const Model *model, unsigned number, void *reply, size_t size)
{
    if (number == _IOC_NR(EVIOCGMTSLOTS(0))) {
        tell_slots(reply);
        return;
    }
    memset(reply, 0, size);
    if (number == _IOC_NR(EVIOCGNAME(0)))
        g_strlcpy(reply, model->name, size);
    else if (number == _IOC_NR(EVIOCGPROP(0)))
        set_bits(reply, model->properties);
    else if (number == _IOC_NR(EVIOCGBIT(0, 0)))
        *(uint8_t *)reply =
            1 << EV_SYN | (model->keys[0] != END) << EV_KEY | (model->axes[0] != END) << EV_ABS;
    else if (number == _IOC_NR(EVIOCGBIT(EV_KEY, 0)))
        set_bits(reply, model->keys);
    else if (number == _IOC_NR(EVIOCGBIT(EV_ABS, 0)))
        set_bits(reply, model->axes);
    else if (number >= _IOC_NR(EVIOCGABS(0)))
        ((struct input_absinfo *)reply)->maximum =
            number == _IOC_NR(EVIOCGABS(ABS_MT_SLOT)) ? SLOTS - 1 : 999;
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    const Model *model = _IOC_TYPE(request) == 'E' ? model_of(fd) : NULL;
    if (!model)
        return (int)syscall(SYS_ioctl, fd, request, argument);
    if (_IOC_DIR(request) & _IOC_READ)
        answer(model, _IOC_NR(request), argument, _IOC_SIZE(request));
    return 0;
}

int fake_device_plug(const char *folder, const char *node)
{
    g_autofree char *path = g_build_filename(folder, node, NULL);
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    assert_int_equal(mkfifo(path, 0600), 0);
    const int fd = open(path, O_RDWR | O_CLOEXEC);
    assert_true(fd >= 0);
    return fd;
}

void fake_device_unplug(const char *folder, const char *node, int fd)
{
    g_autofree char *path = g_build_filename(folder, node, NULL);
    assert_int_equal(unlink(path), 0);
    close(fd);
}

static int64_t event_usec;

void fake_device_set_time(int64_t time_usec)
{
    event_usec = time_usec;
}

void fake_device_send(int fd, int type, int code, int value)
{
    const int64_t now_usec = event_usec ?: g_get_monotonic_time();
    const struct input_event event = {.input_event_sec = now_usec / G_USEC_PER_SEC,
                                      .input_event_usec = now_usec % G_USEC_PER_SEC,
                                      .type = type,
                                      .code = code,
                                      .value = value};
    assert_int_equal(write(fd, &event, sizeof event), sizeof event);
}

void fake_panel_land(int fd, int slot, int x, int y)
{
    static int next_id;
    fake_device_send(fd, EV_ABS, ABS_MT_SLOT, slot);
    fake_device_send(fd, EV_ABS, ABS_MT_TRACKING_ID, next_id++);
    fake_device_send(fd, EV_ABS, ABS_MT_POSITION_X, x);
    fake_device_send(fd, EV_ABS, ABS_MT_POSITION_Y, y);
    fake_device_send(fd, EV_SYN, SYN_REPORT, 0);
}

void fake_panel_lift(int fd, int slot)
{
    fake_device_send(fd, EV_ABS, ABS_MT_SLOT, slot);
    fake_device_send(fd, EV_ABS, ABS_MT_TRACKING_ID, -1);
    fake_device_send(fd, EV_SYN, SYN_REPORT, 0);
}

void fake_key(int fd, int code, int value)
{
    fake_device_send(fd, EV_KEY, code, value);
    fake_device_send(fd, EV_SYN, SYN_REPORT, 0);
}
