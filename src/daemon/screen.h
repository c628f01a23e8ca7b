/* What is on the screen: the show, a card in front of it, or nothing outside opening hours. */
#pragma once

#include "base/clock.h"
#include "daemon/parts.h"

/* How long a reload or the end of the day waits for somebody's round. */
#define ROUND_PATIENCE_USEC (60 * USEC_PER_SEC)

/* Puts a show on, in place of any other. Takes `baked`. */
bool screen_start_show(Daemon *daemon, BakedShow *baked, GError **error);
/* The same show, baked for another panel. Takes `baked`. */
void screen_refit_show(Daemon *daemon, BakedShow *baked);
/* Frees a baked show, which may be NULL, off the frame thread. */
void screen_retire(Daemon *daemon, BakedShow *baked);

/* `problems` go on a card until this is called with NULL. */
void screen_set_fault(Daemon *daemon, const char *problems);
/* After a change of panel, of opening hours or of the calibration's step. */
void screen_refresh(Daemon *daemon);

/* NULL until one has loaded. */
Show *screen_show(const Daemon *daemon);
/* The player whose picture is on the glass, or would be; may be NULL. */
Player *screen_front(const Daemon *daemon);
/* The panel to bake `show` for: the real one, or a likely one while there is none. */
Panel screen_likely_panel(const DaemonOptions *options, const Panel *real, const Show *show);

/* Whether a change that has waited since then may cut in. */
bool screen_may_interrupt(const Daemon *daemon, int64_t since_usec);

void screen_finish(Daemon *daemon);
