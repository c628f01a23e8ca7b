/* `ctl calibrate`: takes a touch on each target in turn, and stores what makes them land right. */
#pragma once

#include "base/worker.h"
#include "daemon/control.h"
#include "input/input.h"
#include "player/player.h"

typedef struct {
    Client *client; /* is answered when it is over */
    Input *input;   /* is raw until then */
    Worker *worker;
    const char *state_dir;
    bool is_overridden; /* by the show's own touch.calibration */
} CalibratorOptions;

typedef struct Calibrator Calibrator;

Calibrator *calibrator_new(const CalibratorOptions *options);
void calibrator_free(Calibrator *calibrator);

/* `panel` may be NULL. Returns whether it has moved on, to another target or to its end. */
bool calibrator_touch(Calibrator *calibrator, const Touch *touch, const Panel *panel);
/* It has succeeded, its client has gone, or nobody has touched a target for a minute. */
bool calibrator_is_over(const Calibrator *calibrator, int64_t now_usec);

Player *calibrator_new_notice(const Calibrator *calibrator, Panel panel);
