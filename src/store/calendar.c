#include "store/calendar.h"

#include "base/clock.h"
#include "base/wall_clock.h"

/* A clock that is slewed or nudged may reach midnight this much early. */
#define DRIFT_SECONDS 120
/* A mistyped month or year. */
#define LEAP_DAYS 28
/* A clock that is behind by no more than this is left to catch up. */
#define CATCH_UP_DAYS 3
/* Two readings further apart than this are two stale dates, not one clock that ran on. */
#define SAME_CLOCK_DAYS 7

Moment moment_from(GDateTime *local, int64_t uptime_seconds, bool trusted)
{
    const int64_t unix_seconds = g_date_time_to_unix(local);
    const int64_t offset_seconds = g_date_time_get_utc_offset(local) / G_TIME_SPAN_SECOND;
    const Day day = (Day)(MAX(unix_seconds + offset_seconds, 0) / SECONDS_PER_DAY);

    /* Summer time may begin or end before then. */
    GTimeZone *zone = g_date_time_get_timezone(local);
    gint64 midnight = ((gint64)day + 1) * SECONDS_PER_DAY;
    const int interval = g_time_zone_adjust_time(zone, G_TIME_TYPE_STANDARD, &midnight);
    midnight -= g_time_zone_get_offset(zone, interval);

    return (Moment){unix_seconds,
                    day,
                    g_date_time_get_hour(local),
                    MAX(midnight - unix_seconds, 1),
                    uptime_seconds,
                    trusted,
                    0};
}

Moment moment_now(GDateTime *local)
{
    Moment now =
        moment_from(local, clock_read_usec(CLOCK_BOOTTIME) / USEC_PER_SEC, wall_clock_is_trusted());
    now.boot = wall_clock_boot();
    return now;
}

static bool believe_earlier_date(Calendar *calendar, const Moment *now)
{
    const int64_t ran_seconds = now->unix_seconds - calendar->behind_since_unix;
    const bool ran_on = calendar->behind_since_unix >= 0 && ran_seconds >= 0 &&
                        ran_seconds <= SAME_CLOCK_DAYS * SECONDS_PER_DAY;
    if (!ran_on)
        calendar->behind_since_unix = now->unix_seconds;

    const int days_behind = calendar->day - now->day;
    if (days_behind >= LEAP_DAYS && calendar->previous_day != DAY_NONE &&
        now->day > calendar->previous_day)
        return true;
    return days_behind > CATCH_UP_DAYS && ran_on && ran_seconds >= SECONDS_PER_DAY;
}

void calendar_advance(Calendar *calendar, DayWatch *watch, const Moment *now)
{
    /* A store that was moved away, or restored, takes the day from the run. */
    if (watch->day_ends_uptime_seconds && calendar->day < watch->day)
        calendar->day = watch->day;
    const bool newly_set = now->trusted && !watch->trusted;
    const bool may_change =
        newly_set || now->uptime_seconds + DRIFT_SECONDS >= watch->day_ends_uptime_seconds;
    const bool believed = now->day >= calendar->day || believe_earlier_date(calendar, now);
    const bool changes = may_change && believed && now->day != calendar->day;

    if (changes) {
        if (now->day > calendar->day)
            calendar->previous_day = calendar->day;
        calendar->day = now->day;
    }
    if (now->day >= calendar->day)
        calendar->behind_since_unix = -1;
    if (changes || newly_set || now->uptime_seconds >= watch->day_ends_uptime_seconds)
        *watch =
            (DayWatch){now->uptime_seconds + now->seconds_to_midnight, .trusted = now->trusted};
    watch->day = calendar->day;
}
