/* Which of a screen's modes to use. */
#pragma once

#include <xf86drmMode.h>

#include "base/display_settings.h"

double mode_refresh_hz(const drmModeModeInfo *mode);
bool mode_equal(const drmModeModeInfo *a, const drmModeModeInfo *b);
bool mode_has_size(const drmModeModeInfo *mode, Size size);

/* False for the safe modes that the kernel makes up for a screen that has not described itself. */
bool modes_are_described(const drmModeModeInfo *modes, int count);

/*
 * The mode in `settings` if it is there. Otherwise the screen's own size, or 1080 lines on a screen
 * of more than 1440; progressive, and nearest to 60 Hz. Only modes with a pixel clock below
 * `limit_khz` count. NULL if there is none.
 */
const drmModeModeInfo *modes_choose(const drmModeModeInfo *modes, int count,
                                    const DisplaySettings *settings, uint32_t limit_khz);
