#include "daemon/schedule.h"

#include "base/wall_clock.h"

static bool has_hours(const Hours *hours)
{
    return hours->opening_count || hours->campaign_count;
}

Plan schedule_plan(const Hours *hours, time_t time, bool trusted)
{
    g_autoptr(GDateTime) local = trusted ? g_date_time_new_from_unix_local(time) : NULL;
    if (!local)
        return (Plan){.open = true, .campaign_scene = -1};
    const Campaign *campaign = hours_campaign(hours, local);
    return (Plan){hours_is_open(hours, local), campaign ? campaign->start : -1};
}

Plan schedule_plan_now(const Show *show)
{
    return schedule_plan(&show->hours, (time_t)(g_get_real_time() / G_USEC_PER_SEC),
                         has_hours(&show->hours) && wall_clock_is_trusted());
}

const char *schedule_campaign(const Show *show, Plan plan)
{
    return plan.campaign_scene >= 0 ? show->scenes[plan.campaign_scene].name : NULL;
}

bool schedule_needs_clock(const Show *show)
{
    for (const PrizePool *pool = show->pools; pool < show->pools + show->pool_count; pool++) {
        for (int i = 0; i < pool->prize_count; i++) {
            if (pool->prizes[i].per_day != PRIZE_UNLIMITED)
                return true;
        }
    }
    return has_hours(&show->hours);
}
