#include "display/hotplug.h"

int hotplug_listen(sd_event *loop, sd_device_monitor_handler_t handler, void *data,
                   sd_device_monitor **monitor)
{
    int result = sd_device_monitor_new(monitor);
    /* Not only events with HOTPLUG=1, which those that were triggered by hand lack. */
    if (result >= 0)
        result = sd_device_monitor_filter_add_match_subsystem_devtype(*monitor, "drm", NULL);
    if (result >= 0)
        result = sd_device_monitor_filter_add_match_subsystem_devtype(*monitor, "graphics", NULL);
    if (result >= 0)
        result = sd_device_monitor_attach_event(*monitor, loop);
    return result < 0 ? result : sd_device_monitor_start(*monitor, handler, data);
}
