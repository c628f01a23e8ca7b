#include "player/governor.h"

#include <glib.h>

#include "base/clock.h"

#define LATE_FRAMES_TO_SHED 16
#define FIRST_PATIENCE_USEC (60 * USEC_PER_SEC)
#define MOST_PATIENCE_USEC (24 * 3600 * USEC_PER_SEC)
#define PATIENCE_GROWTH 8

bool governor_note_frame(Governor *governor, int64_t time_usec, bool late)
{
    governor->lateness = governor->lateness << 1 | late;
    if (__builtin_popcountll(governor->lateness) >= LATE_FRAMES_TO_SHED) {
        if (!governor->shed)
            governor->patience_usec = CLAMP(governor->patience_usec * PATIENCE_GROWTH,
                                            FIRST_PATIENCE_USEC, MOST_PATIENCE_USEC);
        governor->shed = true;
        governor->calm_since_usec = time_usec;
    } else if (time_usec - governor->calm_since_usec >= governor->patience_usec) {
        governor->shed = false;
    }
    return governor->shed;
}
