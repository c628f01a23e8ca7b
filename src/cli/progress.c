#include "cli/progress.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

#define DELAY_USEC (500 * USEC_PER_MSEC)
#define PERIOD_USEC (100 * USEC_PER_MSEC)

Progress progress_begin(bool wanted)
{
    return (Progress){.next_usec = wanted && isatty(STDERR_FILENO)
                                       ? g_get_monotonic_time() + DELAY_USEC
                                       : USEC_NEVER};
}

void progress_update(Progress *progress, double fraction)
{
    static const char bar[] = "########################################";
    const int width = sizeof bar - 1;
    if (progress->next_usec == USEC_NEVER || g_get_monotonic_time() < progress->next_usec)
        return;
    *progress = (Progress){g_get_monotonic_time() + PERIOD_USEC, true};
    fprintf(stderr, "\r[%-*.*s] %3d%%", width, (int)(fraction * width), bar, (int)(fraction * 100));
}

void progress_end(const Progress *progress)
{
    if (progress->showing)
        fputs("\r\033[K", stderr);
}
