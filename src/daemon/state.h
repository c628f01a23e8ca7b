/*
 * What the daemon is doing. It is in exactly one state, and only state_next leads to another:
 *
 *     STARTING     to whichever fits
 *     PLAYING      at closing time to CLOSED, or to CLOSING if there is a visitor; to BROKEN if the
 *                  show cannot fit a new screen
 *     CLOSING      to CLOSED once the visitor has done; to PLAYING if the hours change back
 *     CLOSED       to PLAYING at opening time, or to BROKEN if there is no show by then
 *     BROKEN       to PLAYING once there is a show; to CLOSED at closing time
 *     CALIBRATING  from any of those; when it is over, to whichever fits
 *     INVITING     from any while a link is to be shown, once no visitor plays; then as the last
 *     STOPPING     from any, for good
 */
#pragma once

#include <stdbool.h>

typedef enum {
    STATE_STARTING,
    STATE_PLAYING,
    STATE_CLOSING,
    STATE_CLOSED,
    STATE_BROKEN,
    STATE_CALIBRATING,
    STATE_INVITING,
    STATE_STOPPING,
} DaemonState;

typedef struct {
    bool has_show;    /* that can go on this screen */
    bool open;        /* by its hours */
    bool has_visitor; /* whose round or prize must not be cut short */
    bool calibrating;
    bool stopping;
    bool inviting;
} Conditions;

/* `state` again if it is to stay. */
DaemonState state_next(DaemonState state, Conditions conditions);

/* As the status gives it. */
const char *state_name(DaemonState state);
/* Only then does the show move, sound and take touches. */
bool state_plays_show(DaemonState state);
