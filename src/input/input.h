/* Every touch screen, keyboard and button, found by what it can do, now and when plugged in. */
#pragma once

#include <json.h>
#include <systemd/sd-event.h>

#include "input/calibration.h"
#include "input/decoder.h"
#include "input/line.h"

#define INPUT_FOLDER "/dev/input"

typedef struct {
    const char *folder;    /* where the event nodes are; must outlive the Input */
    const char *state_dir; /* where calibrations are kept */
    bool grab;             /* so that nothing reaches a console */
    InputHandler handler;  /* times are on CLOCK_MONOTONIC */
    LineHandler *on_line;  /* gets the handler's data; may be NULL */
} InputOptions;

typedef struct Input Input;

/* Having no device is not a failure. `settings` is copied. */
Input *input_new(sd_event *loop, const InputOptions *options, const TouchSettings *settings);
/* Cancels every finger. */
void input_free(Input *input);

/* For a reload. */
void input_configure(Input *input, const TouchSettings *settings);
/* Opens the devices that are new. It is done unasked whenever udev announces one. */
void input_scan(Input *input);

bool input_has_touch(const Input *input);
/* The name of the device that a finger is on, or NULL. */
const char *input_finger_device(const Input *input, uint32_t finger);

/*
 * Each device takes the first calibration that there is: the show's, the one from `ctl calibrate`,
 * udev's. While `raw`, it takes none.
 */
void input_set_raw(Input *input, bool raw);
void input_set_calibration(Input *input, const char *device, Calibration calibration);

/* An array with an entry for each device. */
json_object *input_status(const Input *input);
