#include "daemon/state.h"

static DaemonState fitting_state(Conditions conditions)
{
    if (!conditions.open)
        return STATE_CLOSED;
    return conditions.has_show ? STATE_PLAYING : STATE_BROKEN;
}

DaemonState state_next(DaemonState state, Conditions conditions)
{
    if (state == STATE_STOPPING || conditions.stopping)
        return STATE_STOPPING;
    if (conditions.calibrating)
        return STATE_CALIBRATING;
    if (conditions.inviting &&
        !(state_plays_show(state) && conditions.has_show && conditions.has_visitor))
        return STATE_INVITING;
    if (state_plays_show(state) && conditions.has_show && !conditions.open &&
        conditions.has_visitor)
        return STATE_CLOSING;
    return fitting_state(conditions);
}

const char *state_name(DaemonState state)
{
    static const char *const names[] = {
        [STATE_STARTING] = "starting", [STATE_PLAYING] = "playing",
        [STATE_CLOSING] = "playing",   [STATE_CLOSED] = "closed",
        [STATE_BROKEN] = "error",      [STATE_CALIBRATING] = "calibrating",
        [STATE_INVITING] = "inviting", [STATE_STOPPING] = "stopping",
    };
    return names[state];
}

bool state_plays_show(DaemonState state)
{
    return state == STATE_PLAYING || state == STATE_CLOSING;
}
