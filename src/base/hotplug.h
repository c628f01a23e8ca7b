/* Hears from udev of any change to some kinds of device. */
#pragma once

#include <systemd/sd-device.h>

/* `subsystems` ends with NULL. Returns NULL, having logged why, if udev cannot be listened to. */
sd_device_monitor *hotplug_listen(sd_event *loop, const char *const *subsystems,
                                  sd_device_monitor_handler_t handler, void *data);
