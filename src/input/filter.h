/*
 * Turns the contacts that one panel reports into the presses that people made. It has no clock of
 * its own, so a recording gives just what the live device gave.
 */
#pragma once

#include <glib.h>

#include "base/clock.h"
#include "base/touch.h"

#define FILTER_MAX_CONTACTS 256
/* A contact that closes again sooner has bounced. The quickest double taps open for longer. */
#define FILTER_BOUNCE_USEC (40 * USEC_PER_MSEC)

typedef enum {
    SENSOR_MULTI_TOUCH,
    SENSOR_RESISTIVE,
    SENSOR_POINTER, /* a pen, or whatever acts as a mouse */
} Sensor;

typedef struct TouchFilter TouchFilter;

/* Fingers are numbered from `first_finger`, for FILTER_MAX_CONTACTS. `name` is for the log. */
TouchFilter *touch_filter_new(const char *name, Sensor sensor, uint32_t first_finger,
                              TouchHandler *pass, void *data);
void touch_filter_free(TouchFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TouchFilter, touch_filter_free)

/*
 * `contact->finger` is its slot, below FILTER_MAX_CONTACTS. A touch that is passed on late keeps
 * the time at which it happened, unless that would put it before the last one.
 */
void touch_filter_put(TouchFilter *filter, const Touch *contact);
/* When to advance it, if nothing is put before; USEC_NEVER if it waits for nothing. */
int64_t touch_filter_deadline_usec(const TouchFilter *filter);
/* To USEC_NEVER when no more will come. */
void touch_filter_advance(TouchFilter *filter, int64_t now_usec);

/* For calibrating: a finger that has lifted is passed on before the next lands, wherever. */
void touch_filter_expect_one_finger(TouchFilter *filter, bool expected);

/* What it is ignoring, each in a few words with its place. */
GStrv touch_filter_ignored(const TouchFilter *filter, int64_t now_usec);
