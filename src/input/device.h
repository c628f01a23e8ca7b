/* One open input device: reads it dry whenever it has events, and notices when it is pulled out. */
#pragma once

#include <json.h>
#include <systemd/sd-event.h>

#include "input/decoder.h"
#include "input/keyboard.h"

typedef struct Device Device;

typedef struct {
    const char *pattern; /* `touch.device`, or NULL */
    bool grab;
    uint32_t first_finger;
    InputHandler handler;
    LineHandler *on_line; /* gets the handler's data; may be NULL */
    /* It has been unplugged. Must free it. */
    void (*on_lost)(void *owner, Device *device);
    void *owner;
} DeviceOptions;

/* Returns 0 or a negative errno; -ENOTSUP for a device with neither touch nor keys. */
int device_open(sd_event *loop, const char *path, const DeviceOptions *options, Device **opened);
/* Cancels its fingers. */
void device_free(Device *device);

const char *device_path(const Device *device);
const char *device_name(const Device *device);
bool device_is_touch(const Device *device);
/* It has letters or digits, and has yet to be given a layout for them. */
bool device_wants_keymap(const Device *device);
void device_set_keymap(Device *device, Keymap *keymap);
bool device_owns_finger(const Device *device, uint32_t finger);

TouchFilter *device_filter(const Device *device);

/* udev's LIBINPUT_CALIBRATION_MATRIX; false if it has none. */
bool device_udev_calibration(const Device *device, Calibration *calibration);
/* `source` is a constant that says, in the status, where the numbers came from. */
void device_set_calibration(Device *device, Calibration calibration, const char *source);

/* `name`, `path`, `use` and `grabbed`; for touch, `calibration` and `ignored`; for text, `layout`.
 */
json_object *device_status(const Device *device);
