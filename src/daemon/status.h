/* The daemon's status, as docs/running.md describes it. */
#pragma once

#include "daemon/machine.h"

json_object *status_describe(const Machine *machine);
