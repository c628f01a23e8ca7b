#include "daemon/patience.h"

#include "base/clock.h"

#define ROUND_USEC (60 * USEC_PER_SEC)
#define PRIZE_USEC (60 * USEC_PER_SEC)

bool patience_holds(PlayerEngagement engagement, int64_t since_usec, int64_t prize_usec,
                    int64_t now_usec)
{
    if (engagement != PLAYER_IN_ROUND)
        return engagement != PLAYER_FREE;
    const int64_t round_end_usec = since_usec + ROUND_USEC;
    return now_usec < MAX(round_end_usec, MIN(prize_usec, round_end_usec) + PRIZE_USEC);
}
