#pragma once

#include "show/keys.h"

/* A motion as written, before a layer has supplied what it leaves out. */
typedef struct {
    Motion motion;
    bool speed_given;
} MotionSpec;

#define PATH_SPEED "100"
#define WALKING_SPEED "40"

ValueReader read_motion; /* const MotionSpec * */
ValueReader read_points; /* Path, all but `repeat` */

MotionSpec motion_defaults(Loader *loader, MotionType type);
/* A loop of no length cannot be gone round. */
void path_settle(Path *path);
