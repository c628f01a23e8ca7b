#include "base/alarm.h"

#include <glib.h>

/* To sd-event, an accuracy of 0 means a quarter of a second. */
#define ACCURACY_USEC 1

struct Alarm {
    sd_event_source *source;
    void (*callback)(void *data);
    void *data;
    int64_t time_usec;
};

static int on_time(sd_event_source *source G_GNUC_UNUSED, uint64_t usec G_GNUC_UNUSED, void *data)
{
    Alarm *alarm = data;
    alarm->time_usec = USEC_NEVER;
    alarm->callback(alarm->data);
    return 0;
}

Alarm *alarm_new(sd_event *loop, void (*callback)(void *data), void *data)
{
    Alarm *alarm = g_new(Alarm, 1);
    *alarm = (Alarm){.callback = callback, .data = data};
    const int result =
        sd_event_add_time(loop, &alarm->source, CLOCK_MONOTONIC, 0, ACCURACY_USEC, on_time, alarm);
    if (result < 0)
        g_error("cannot make a timer: %s", g_strerror(-result));
    alarm_set(alarm, USEC_NEVER);
    return alarm;
}

void alarm_free(Alarm *alarm)
{
    if (!alarm)
        return;
    sd_event_source_disable_unref(alarm->source);
    g_free(alarm);
}

void alarm_set(Alarm *alarm, int64_t time_usec)
{
    alarm->time_usec = time_usec;
    if (time_usec < USEC_NEVER)
        sd_event_source_set_time(alarm->source, MAX(time_usec, 0));
    sd_event_source_set_enabled(alarm->source,
                                time_usec < USEC_NEVER ? SD_EVENT_ONESHOT : SD_EVENT_OFF);
}

void alarm_set_sooner(Alarm *alarm, int64_t time_usec)
{
    if (time_usec < alarm->time_usec)
        alarm_set(alarm, time_usec);
}
