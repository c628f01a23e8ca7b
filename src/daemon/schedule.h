/* What a show's opening hours and campaigns call for, by the wall clock. */
#pragma once

#include <time.h>

#include "show/show.h"

typedef struct {
    bool open;
    int campaign_scene; /* an index in Show.scenes, or -1 */
} Plan;

/* In the system's time zone. By a clock that is not trusted, it is open and has no campaign. */
Plan schedule_plan(const Hours *hours, time_t time, bool trusted);
Plan schedule_plan_now(const Show *show);
/* The name of the scene that a plan's campaign starts with, or NULL. */
const char *schedule_campaign(const Show *show, Plan plan);

/* Whether the show has hours, campaigns or daily limits. */
bool schedule_needs_clock(const Show *show);
