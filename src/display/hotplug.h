/* Hears from udev of any change to a card, its sockets or a framebuffer. */
#pragma once

#include <systemd/sd-device.h>

/* 0 or a negative errno. `monitor` is the caller's to unref either way. */
int hotplug_listen(sd_event *loop, sd_device_monitor_handler_t handler, void *data,
                   sd_device_monitor **monitor);
