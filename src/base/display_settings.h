/* What a show asks of the screen. */
#pragma once

#include "base/panel.h"

typedef struct {
    const char *connector; /* NULL: any */
    Size mode;             /* 0: choose */
    float refresh_hz;      /* 0: choose */
    bool rotation_given;   /* if not, the panel's own orientation counts */
    Rotation rotation;
} DisplaySettings;
