#pragma once

#include "art/source.h"

/* Unzips the source if need be, and refuses one past the limits before it is parsed. */
bool svg_limits_check(Source *source, GError **error);
