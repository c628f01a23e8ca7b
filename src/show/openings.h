/* The grammar of opening hours, such as "mon-fri 09:00-12:00, 14:00-18:00". */
#pragma once

#include "show/hours.h"

/* Appends an Opening for each day of each span of time, Monday first, to just past the limit. */
bool openings_parse(const char *written, GArray *openings);
