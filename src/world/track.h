/* The value of an `animate` track at a time since its state began. */
#pragma once

#include "show/actor.h"

/* Each lowers `*steady_usec` to how much longer the value will stay as it is. */
float track_value(const Track *track, float unset, int64_t age_usec, int64_t *steady_usec);
Color track_color(const Track *track, int64_t age_usec, int64_t *steady_usec);
