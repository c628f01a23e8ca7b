/* Touches recorded with evemu-record, decoded and filtered as the daemon decodes a live device. */
#pragma once

#include "base/touch.h"
#include "base/touch_settings.h"

/*
 * Returns an array of Touch in time order; the recording's first event is at time 0. The show's
 * calibration applies. Errors begin with the file and line.
 */
GArray *recording_load(const char *path, const TouchSettings *settings, GError **error);
/* As if `text` were the file at `path`. */
GArray *recording_parse(const char *path, const char *text, size_t size,
                        const TouchSettings *settings, GError **error);
