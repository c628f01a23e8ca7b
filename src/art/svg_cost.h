/* What an SVG would cost, judged from its text before it is parsed. */
#pragma once

#include "art/source.h"

/* Unzips the source if need be, refuses one past the limits, and sets its `inner_pixels`. */
bool svg_cost(Source *source, GError **error);
