#include "player/auto_detail.h"

#include <glib.h>

#include "base/clock.h"

#define LATE_FRAMES_TO_SHED 16
#define FIRST_PATIENCE_USEC (60 * USEC_PER_SEC)
#define MOST_PATIENCE_USEC (24 * 3600 * USEC_PER_SEC)
#define PATIENCE_GROWTH 8

bool auto_detail_note_frame(AutoDetail *auto_detail, int64_t time_usec, bool late)
{
    auto_detail->lateness = auto_detail->lateness << 1 | late;
    if (__builtin_popcountll(auto_detail->lateness) >= LATE_FRAMES_TO_SHED) {
        if (!auto_detail->shed)
            auto_detail->patience_usec = CLAMP(auto_detail->patience_usec * PATIENCE_GROWTH,
                                               FIRST_PATIENCE_USEC, MOST_PATIENCE_USEC);
        auto_detail->shed = true;
        auto_detail->calm_since_usec = time_usec;
    } else if (time_usec - auto_detail->calm_since_usec >= auto_detail->patience_usec) {
        auto_detail->shed = false;
    }
    return auto_detail->shed;
}
