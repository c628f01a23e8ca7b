/* The loads of changing text, as Pango and Cairo draw them. */
#pragma once

#include "loads.h"

/* The median for laying out, stroking and filling a frame's texts in a shadow buffer. */
double peer_pango_frame_ms(const Load *load, int frames);
