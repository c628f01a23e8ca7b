#include "show/openings.h"

#include <string.h>

#include "show/bounds.h"

#define EVERY_DAY 0xfeU /* a bit for each weekday, from 1 */

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

static bool take_dash(const char **text)
{
    const char *next = skip_spaces(*text);
    const size_t length = *next == '-' ? 1 : g_str_has_prefix(next, "–") ? strlen("–") : 0;
    if (length)
        *text = skip_spaces(next + length);
    return length > 0;
}

/* From 1 for Monday, or 0. Three letters or more of its name will do. */
static int take_day(const char **text)
{
    static const char *const days[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};
    size_t length = 0;
    while (g_ascii_isalpha((*text)[length]))
        length++;
    for (int i = 0; length >= 3 && i < 7; i++) {
        if (g_ascii_strncasecmp(*text, days[i], length) == 0) {
            *text += length;
            return i + 1;
        }
    }
    return 0;
}

/* "mon-fri", "sat, sun" or "fri-mon" as bits; every day if it names none; 0 for nonsense. */
static unsigned take_days(const char **text)
{
    unsigned days = 0;
    if (g_ascii_strncasecmp(*text, "daily ", strlen("daily ")) == 0)
        *text = skip_spaces(*text + strlen("daily "));
    while (g_ascii_isalpha(**text)) {
        int day = take_day(text);
        const int last = take_dash(text) ? take_day(text) : day;
        if (!day || !last)
            return 0;
        for (; day != last; day = day % 7 + 1)
            days |= 1U << day;
        days |= 1U << last;
        *text += strspn(*text, ", \t");
    }
    return days ?: EVERY_DAY;
}

/* "9:00" or "09:00" in minutes, or -1. */
static int take_time(const char **text)
{
    static const char digits[] = "0123456789";
    const char *start = *text;
    const size_t hour_digits = strspn(start, digits);
    if (hour_digits < 1 || hour_digits > 2 || start[hour_digits] != ':' ||
        strspn(start + hour_digits + 1, digits) != 2)
        return -1;
    const int hour = (int)g_ascii_strtoll(start, NULL, 10);
    const int minute = (int)g_ascii_strtoll(start + hour_digits + 1, NULL, 10);
    *text += hour_digits + 3;
    return minute < 60 && hour * 60 + minute <= MINUTES_PER_DAY ? hour * 60 + minute : -1;
}

bool openings_parse(const char *written, GArray *openings)
{
    /* Makes no-break spaces and full-width digits plain. */
    g_autofree char *plain = g_utf8_normalize(written, -1, G_NORMALIZE_NFKC);
    const char *text = skip_spaces(plain);
    const unsigned days = take_days(&text);
    do {
        const int open = take_time(&text);
        const int close = take_dash(&text) ? take_time(&text) : -1;
        if (!days || open < 0 || open == MINUTES_PER_DAY || close < 0)
            return false;
        for (int day = 1; day <= 7; day++) {
            const Opening opening = {day, open, close > open ? close : close + MINUTES_PER_DAY};
            if (days >> day & 1)
                g_array_append_val(openings, opening);
        }
        text += strspn(text, ", \t");
    } while (*text && openings->len <= LIMIT_OPENINGS);
    return true;
}
