/* The kiosk's own volume, in percent, which turns down that of any show and outlasts a restart. */
#pragma once

#include "base/worker.h"
#include "daemon/control.h"

#define FULL_VOLUME 100

int volume_load(const char *state_dir);
/* Answers `client` once it is on the disk. */
void volume_store(Worker *worker, const char *state_dir, int percent, Client *client);
