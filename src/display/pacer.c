#include "display/pacer.h"

#include "base/clock.h"

void pacer_init(Pacer *pacer, double refresh_hz)
{
    const bool believable = refresh_hz >= 10 && refresh_hz <= 500;
    *pacer = (Pacer){.period_usec = usec_from_seconds(1 / (believable ? refresh_hz : 60))};
}

void pacer_begin_frame(Pacer *pacer, int64_t now_usec)
{
    /* A timer's small delays must not add up, but after a pause there is nothing to catch up. */
    if (now_usec - pacer->beat_usec > pacer->period_usec / 2)
        pacer->beat_usec = now_usec;
}

int64_t pacer_end_frame(Pacer *pacer, int64_t flip_usec, unsigned refresh_count)
{
    /* Where there is no refresh to count, the kernel's count stays at 0. */
    pacer->by_flips = refresh_count != 0 && refresh_count != pacer->last_refresh_count;
    pacer->last_refresh_count = refresh_count;
    pacer->beat_usec = pacer->by_flips ? flip_usec : pacer->beat_usec + pacer->period_usec;
    return pacer->beat_usec;
}
