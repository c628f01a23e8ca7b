/* A precise one-shot timer on an event loop. Times are on CLOCK_MONOTONIC. */
#pragma once

#include <systemd/sd-event.h>

#include "base/clock.h"

typedef struct Alarm Alarm;

/* It starts unset. The callback may free it. */
Alarm *alarm_new(sd_event *loop, void (*callback)(void *data), void *data);
void alarm_free(Alarm *alarm);

/* A time in the past means at once, though from the loop; USEC_NEVER unsets it. */
void alarm_set(Alarm *alarm, int64_t time_usec);
/* The same, unless it is already set for earlier. */
void alarm_set_sooner(Alarm *alarm, int64_t time_usec);
