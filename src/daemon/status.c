#include "daemon/status.h"

#include "base/json_text.h"
#include "base/wall_clock.h"

static json_object *describe_hours(const MachineView *view)
{
    g_autofree char *clock = wall_clock_describe();
    json_object *hours = json_object_new_object();
    json_add_flag(hours, "open", view->open);
    json_add_text(hours, "campaign", view->campaign);
    json_add_text(hours, "clock", clock);
    json_add_flag(hours, "clock_trusted", wall_clock_is_trusted());
    json_add_flag(hours, "clock_doubted", view->doubts_clock);
    return hours;
}

static json_object *list_flaws(const Show *show)
{
    json_object *list = json_object_new_array();
    for (guint i = 0; show && i < MIN(show->flaws->len, MAX_FLAWS_LISTED); i++)
        json_object_array_add(list, json_object_new_string(show->flaws->pdata[i]));
    return list;
}

json_object *status_describe(const Machine *machine)
{
    const MachineView view = machine_view(machine);
    Playback *playback = machine_playback(machine);
    json_object *status = playback_status(playback);
    json_add_text(status, "state", state_name(machine_state(machine)));
    json_add_text(status, "config", view.config);
    json_add_integer(status, "uptime_seconds",
                     (g_get_monotonic_time() - view.started_usec) / USEC_PER_SEC);
    json_object_object_add(status, "devices", input_status(view.input));
    json_object_object_add(status, "hours", describe_hours(&view));
    json_add_integer(status, "volume", view.volume_percent);
    json_object_object_add(status, "flaws", list_flaws(playback_show(playback)));
    reloader_describe(view.reloader, status);
    return status;
}
