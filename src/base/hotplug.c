#include "base/hotplug.h"

#include "base/log.h"

sd_device_monitor *hotplug_listen(sd_event *loop, const char *const *subsystems,
                                  sd_device_monitor_handler_t handler, void *data)
{
    sd_device_monitor *monitor = NULL;
    int result = sd_device_monitor_new(&monitor);
    /* Not only events with HOTPLUG=1, which those that were triggered by hand lack. */
    for (const char *const *name = subsystems; *name && result >= 0; name++)
        result = sd_device_monitor_filter_add_match_subsystem_devtype(monitor, *name, NULL);
    if (result >= 0)
        result = sd_device_monitor_attach_event(monitor, loop);
    if (result >= 0)
        result = sd_device_monitor_start(monitor, handler, data);
    if (result >= 0)
        return monitor;
    log_warning("replugged %s devices may go unnoticed: %s", *subsystems, g_strerror(-result));
    return sd_device_monitor_unref(monitor);
}
