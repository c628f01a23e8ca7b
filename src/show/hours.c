#include "show/hours.h"

static bool is_open_at(const Hours *hours, int weekday, int minute)
{
    const int yesterday = (weekday + 5) % 7 + 1;
    for (int i = 0; i < hours->opening_count; i++) {
        const Opening *opening = &hours->openings[i];
        if (opening->weekday == weekday && minute >= opening->open_minute &&
            minute < opening->close_minute)
            return true;
        if (opening->weekday == yesterday && minute + MINUTES_PER_DAY < opening->close_minute)
            return true;
    }
    return hours->opening_count == 0;
}

static int minute_of_day(GDateTime *local)
{
    return g_date_time_get_hour(local) * 60 + g_date_time_get_minute(local);
}

bool hours_is_open(const Hours *hours, GDateTime *local)
{
    return is_open_at(hours, g_date_time_get_day_of_week(local), minute_of_day(local));
}

const Campaign *hours_campaign(const Hours *hours, GDateTime *local)
{
    int year, month, day;
    GDate date = {0};
    g_date_time_get_ymd(local, &year, &month, &day);
    g_date_set_dmy(&date, day, month, year);
    const int today = (int)g_date_get_julian(&date);
    for (int i = hours->campaign_count - 1; i >= 0; i--) {
        if (today >= hours->campaigns[i].first_day && today <= hours->campaigns[i].last_day)
            return &hours->campaigns[i];
    }
    return NULL;
}

double hours_day_progress(const Hours *hours, GDateTime *local)
{
    const int weekday = g_date_time_get_day_of_week(local);
    const int now = minute_of_day(local);
    double passed = 0;
    int total = 0;
    /* Minute by minute, so that openings which overlap count once. */
    for (int minute = 0; minute < MINUTES_PER_DAY; minute++) {
        if (!is_open_at(hours, weekday, minute))
            continue;
        total++;
        if (minute <= now)
            passed += minute < now ? 1 : g_date_time_get_seconds(local) / 60;
    }
    return total ? passed / total : 1;
}

int hours_longest_day_minutes(const Hours *hours)
{
    int longest = 0;
    for (int weekday = 1; weekday <= 7; weekday++) {
        int total = 0;
        for (int minute = 0; minute < MINUTES_PER_DAY; minute++)
            total += is_open_at(hours, weekday, minute);
        longest = MAX(longest, total);
    }
    return longest;
}
