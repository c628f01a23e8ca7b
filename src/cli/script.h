/* The inputs that `render` is told to play: taps, drags, lines, actions and recordings, in time
 * order. */
#pragma once

#include "player/player.h"

typedef struct Script Script;

Script *script_new(void);
void script_free(Script *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Script, script_free)

/* "T,X,Y" */
bool script_add_tap(Script *script, const char *text, GError **error);
/* "T,X1,Y1,X2,Y2,SECONDS": a finger of its own, which goes straight and at one speed. */
bool script_add_drag(Script *script, const char *text, GError **error);
/* "T,ACTION"; `text` must outlive the script. */
bool script_add_action(Script *script, const char *text, GError **error);
/* "T,TEXT" */
bool script_add_line(Script *script, const char *text, GError **error);
bool script_add_recording(Script *script, const char *path, const Show *show, GError **error);

/* After the last is added: checks the actions against the show, and puts all in order. */
bool script_settle(Script *script, const Show *show, GError **error);

/* Plays those up to and including `time_usec`. Returns whether there were any. */
bool script_play(Script *script, Player *player, int64_t time_usec);

/* When the first input that is still to be played comes; USEC_NEVER if there is none. */
int64_t script_next_usec(const Script *script);

/* Reads a time of 0 or more. */
bool script_parse_seconds(const char *text, int64_t *usec);
