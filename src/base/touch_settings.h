/* What a show says about touch devices. */
#pragma once

#include "base/geometry.h"

#define CALIBRATION_NUMBERS 6
#define CALIBRATION_LARGEST 1000

/* libinput's, on fractions of the panel: x' = m0 x + m1 y + m2, y' = m3 x + m4 y + m5. */
typedef struct {
    float m[CALIBRATION_NUMBERS];
} Calibration;

#define CALIBRATION_NONE ((Calibration){{1, 0, 0, 0, 1, 0}})

typedef struct {
    const char *device; /* a pattern for the device's name; NULL: all */
    bool calibration_given;
    Calibration calibration;
} TouchSettings;

Point calibration_apply(Calibration calibration, Point point);
/* The numbers with spaces or commas between. `text` may be NULL. */
bool calibration_parse(const char *text, Calibration *calibration);
char *calibration_format(Calibration calibration, const char *separator);
