/* Works out and keeps the six numbers that put a device's touches where the finger is. */
#pragma once

#include "show/show.h"

/* libinput's, on fractions of the panel: x' = m0 x + m1 y + m2, y' = m3 x + m4 y + m5. */
typedef struct {
    float m[6];
} Calibration;

#define CALIBRATION_NONE ((Calibration){{1, 0, 0, 0, 1, 0}})

/* False if the show gives none. */
bool calibration_from_show(const TouchSettings *settings, Calibration *calibration);
Point calibration_apply(Calibration calibration, Point point);

/* The best fit. False if the touches lie in a line, or if one was plainly not on its target. */
bool calibration_solve(const Point *touched, const Point *targets, int count,
                       Calibration *calibration);

/* Six numbers with spaces between, as udev has them. `text` may be NULL. */
bool calibration_parse(const char *text, Calibration *calibration);
char *calibration_format(Calibration calibration, const char *separator);

/* The results of `ctl calibrate`, by device name. A missing or damaged file counts as empty. */
GKeyFile *calibrations_load(const char *state_dir);
bool calibrations_get(GKeyFile *calibrations, const char *device, Calibration *calibration);
void calibrations_set(GKeyFile *calibrations, const char *device, Calibration calibration);
/* Adds one to the file and waits for the disk. Any thread. */
bool calibrations_store(const char *state_dir, const char *device, Calibration calibration,
                        GError **error);
