/* `ctl calibrate`: shows targets one by one, and stores what makes the touches land on them. */
#pragma once

#include "daemon/parts.h"

/* Sets Daemon.calibrator until it is done, and then answers `client`. */
void calibrator_start(Daemon *daemon, Client *client);
void calibrator_free(Calibrator *calibrator);

void calibrator_touch(Calibrator *calibrator, const Touch *touch);
Player *calibrator_new_card(const Calibrator *calibrator, Panel panel);
