/* Follows the show's opening hours and campaigns by the wall clock. */
#pragma once

#include <time.h>

#include "daemon/parts.h"

typedef struct {
    bool open;
    int campaign_scene; /* an index in Show.scenes, or -1 */
} Plan;

/* In the system's time zone. By a clock that is not trusted, it is open and has no campaign. */
Plan schedule_plan(const Hours *hours, time_t time, bool trusted);
/* The name of the scene that a campaign starts with just now, or NULL. */
const char *schedule_campaign_scene(const Show *show);

Schedule *schedule_new(Daemon *daemon);
void schedule_free(Schedule *schedule);

/* Where a show that has just been put on has begun. */
typedef enum {
    ARRIVAL_FIRST,      /* where it should: at its campaign's scene, or at --scene */
    ARRIVAL_SAME_SCENE, /* in the scene that the last show was in */
    ARRIVAL_AT_START,   /* at its own start, having no such scene */
} Arrival;

/* The caller then refreshes the screen. */
void schedule_set_show(Schedule *schedule, Arrival arrival);
bool schedule_is_open(const Schedule *schedule);

/* `open`, `campaign` and `clock_trusted`. */
json_object *schedule_status(const Schedule *schedule);
