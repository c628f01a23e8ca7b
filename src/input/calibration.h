/* Works out and keeps the six numbers that put a device's touches where the finger is. */
#pragma once

#include "base/touch_settings.h"

/* The best fit. False if the touches lie in a line, or if one was plainly not on its target. */
bool calibration_solve(const Point *touched, const Point *targets, int count,
                       Calibration *calibration);

/*
 * The results of `ctl calibrate`, by device name, less the parts of that which vary. A missing or
 * damaged file counts as empty.
 */
GKeyFile *calibrations_load(const char *state_dir);
bool calibrations_get(GKeyFile *calibrations, const char *device, Calibration *calibration);
void calibrations_set(GKeyFile *calibrations, const char *device, Calibration calibration);
/* Adds one to the file and waits for the disk. Any thread. */
bool calibrations_store(const char *state_dir, const char *device, Calibration calibration,
                        GError **error);
