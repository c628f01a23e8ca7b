/* Cues and `every`, for states, actors and scenes alike. */
#include "world/internal.h"

int64_t cues_next_usec(Timers cues, int next_cue, int64_t start_usec)
{
    return next_cue < cues.count ? start_usec + cues.items[next_cue].time_usec : USEC_NEVER;
}

int64_t every_next_usec(Timers every, int64_t start_usec, int64_t after_usec)
{
    int64_t next_usec = USEC_NEVER;
    for (int i = 0; i < every.count; i++) {
        const int64_t period_usec = every.items[i].time_usec;
        next_usec =
            MIN(next_usec, after_usec + period_usec - (after_usec - start_usec) % period_usec);
    }
    return next_usec;
}

Timers cues_take_due(Timers cues, int *next_cue, int64_t age_usec)
{
    const int first = *next_cue;
    while (*next_cue < cues.count && cues.items[*next_cue].time_usec <= age_usec)
        ++*next_cue;
    return *next_cue > first ? (Timers){.items = &cues.items[first], .count = *next_cue - first}
                             : (Timers){0};
}

void cues_run(World *world, Object *object, Timers cues)
{
    for (int i = 0; i < cues.count; i++)
        actions_run(world, object, cues.items[i].actions);
}

void every_run_due(World *world, Object *object, Timers every, int64_t start_usec)
{
    const int64_t age_usec = world->now_usec - start_usec;
    for (int i = 0; i < every.count; i++) {
        if (age_usec > 0 && age_usec % every.items[i].time_usec == 0)
            actions_run(world, object, every.items[i].actions);
    }
}
