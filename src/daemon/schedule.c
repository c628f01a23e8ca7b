/*
 * It never works out when the next change is due. It looks at the clock each second, which is
 * right through daylight saving, a new time zone and any jump of the clock alike.
 */
#include "daemon/schedule.h"

#include "base/alarm.h"
#include "base/log.h"
#include "base/wall_clock.h"
#include "daemon/screen.h"

struct Schedule {
    Daemon *daemon;
    Alarm *alarm;
    bool open, doubts_clock;
    char *campaign; /* its scene, by name, which outlives a reload */
    int64_t change_wanted_usec;
};

static bool has_hours(const Hours *hours)
{
    return hours->opening_count || hours->campaign_count;
}

Plan schedule_plan(const Hours *hours, time_t time, bool trusted)
{
    /* GLib would keep the zone that it first saw. Only what the clock's face shows matters. */
    struct tm face;
    tzset();
    g_autoptr(GDateTime) local = trusted && localtime_r(&time, &face)
                                     ? g_date_time_new_from_unix_utc(time + face.tm_gmtoff)
                                     : NULL;
    if (!local)
        return (Plan){.open = true, .campaign_scene = -1};
    const Campaign *campaign = hours_campaign(hours, local);
    return (Plan){hours_is_open(hours, local), campaign ? campaign->start : -1};
}

static Plan plan_now(const Show *show)
{
    return schedule_plan(&show->hours, (time_t)(g_get_real_time() / USEC_PER_SEC),
                         has_hours(&show->hours) && wall_clock_is_trusted());
}

static const char *campaign_of(const Show *show, Plan plan)
{
    return plan.campaign_scene >= 0 ? show->scenes[plan.campaign_scene].name : NULL;
}

const char *schedule_campaign_scene(const Show *show)
{
    return campaign_of(show, plan_now(show));
}

static bool is_other_campaign(const Schedule *schedule, Plan plan)
{
    return g_strcmp0(campaign_of(screen_show(schedule->daemon), plan), schedule->campaign) != 0;
}

/* Each day and each campaign begins at its start, not where the last one was left. */
static bool calls_for_restart(const Schedule *schedule, Plan plan)
{
    return is_other_campaign(schedule, plan) || (plan.open && !schedule->open);
}

static void follow(Schedule *schedule, Plan plan, bool restart)
{
    const Daemon *daemon = schedule->daemon;
    const char *campaign = campaign_of(screen_show(daemon), plan);
    if (plan.open != schedule->open)
        log_info("%s", plan.open ? "open: the screen is on" : "closed: the screen is off");
    if (is_other_campaign(schedule, plan))
        log_info("%s%s", campaign ? "a campaign starts the show at " : "the campaign is over",
                 campaign ?: "");
    g_free(schedule->campaign);
    schedule->campaign = g_strdup(campaign);
    schedule->open = plan.open;
    player_set_start(daemon->player, plan.campaign_scene, restart, g_get_monotonic_time());
}

static void keep_watch(Schedule *schedule)
{
    const bool needs_clock = has_hours(&screen_show(schedule->daemon)->hours);
    const bool doubts_clock = needs_clock && !wall_clock_is_trusted();
    if (doubts_clock && !schedule->doubts_clock)
        log_warning("the date cannot be trusted, so opening hours and campaigns are ignored until "
                    "the clock is set, by the network or by hand");
    schedule->doubts_clock = doubts_clock;
    const int64_t to_next_second_usec = USEC_PER_SEC - g_get_real_time() % USEC_PER_SEC;
    alarm_set(schedule->alarm,
              needs_clock ? g_get_monotonic_time() + to_next_second_usec : USEC_NEVER);
}

static void on_second(void *data)
{
    Schedule *schedule = data;
    const Plan plan = plan_now(screen_show(schedule->daemon));
    const bool differs = plan.open != schedule->open || is_other_campaign(schedule, plan);
    schedule->change_wanted_usec =
        differs ? MIN(schedule->change_wanted_usec, g_get_monotonic_time()) : USEC_NEVER;
    if (differs && screen_may_interrupt(schedule->daemon, schedule->change_wanted_usec)) {
        follow(schedule, plan, calls_for_restart(schedule, plan));
        screen_refresh(schedule->daemon);
    }
    keep_watch(schedule);
}

void schedule_set_show(Schedule *schedule, Arrival arrival)
{
    const Plan plan = plan_now(screen_show(schedule->daemon));
    const bool restart = arrival == ARRIVAL_AT_START
                             ? plan.campaign_scene >= 0
                             : arrival == ARRIVAL_SAME_SCENE && calls_for_restart(schedule, plan);
    follow(schedule, plan, restart);
    keep_watch(schedule);
}

Schedule *schedule_new(Daemon *daemon)
{
    Schedule *schedule = g_new(Schedule, 1);
    *schedule = (Schedule){.daemon = daemon,
                           .alarm = alarm_new(daemon->loop, on_second, schedule),
                           .open = true,
                           .change_wanted_usec = USEC_NEVER};
    return schedule;
}

void schedule_free(Schedule *schedule)
{
    if (!schedule)
        return;
    alarm_free(schedule->alarm);
    g_free(schedule->campaign);
    g_free(schedule);
}

bool schedule_is_open(const Schedule *schedule)
{
    return schedule->open;
}

json_object *schedule_status(const Schedule *schedule)
{
    json_object *status = json_object_new_object();
    json_object_object_add(status, "open", json_object_new_boolean(schedule->open));
    json_object_object_add(status, "campaign",
                           schedule->campaign ? json_object_new_string(schedule->campaign) : NULL);
    json_object_object_add(status, "clock_trusted",
                           json_object_new_boolean(wall_clock_is_trusted()));
    return status;
}
