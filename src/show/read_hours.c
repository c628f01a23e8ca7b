#include <string.h>

#include "show/sections.h"
#include "show/values.h"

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
            days |= BIT(day);
        days |= BIT(last);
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

static bool parse_openings(const char *written, GArray *openings)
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
            if (days & BIT(day))
                g_array_append_val(openings, opening);
        }
        text += strspn(text, ", \t");
    } while (*text && openings->len <= LIMIT_OPENINGS);
    return true;
}

static void read_openings(Loader *loader, const Node *node, Hours *hours)
{
    g_autoptr(GArray) openings = g_array_new(FALSE, FALSE, sizeof(Opening));
    for (int i = 0; i < node_length(node) && openings->len <= LIMIT_OPENINGS; i++) {
        const Node *item = node_item(node, i);
        if (!item->string || !parse_openings(item->string, openings))
            loader_expected(loader, item,
                            "days from mon to sun and times from 00:00 to 24:00, like "
                            "\"mon-fri 09:00-18:00\"");
    }
    if (openings->len > LIMIT_OPENINGS)
        loader_expected(loader, node, "within the limit of %d openings a week", LIMIT_OPENINGS);
    hours->openings = arena_copy(loader->keep, openings->data, openings->len, sizeof(Opening));
    hours->opening_count = (int)openings->len;
}

static bool read_date(Loader *loader, const Node *node, const Key *key G_GNUC_UNUSED, void *field)
{
    g_auto(GStrv) parts = g_strsplit(node->string ?: "", "-", 4);
    guint64 year, month, day;
    if (g_strv_length(parts) != 3 ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1970, 9999, &year, NULL) ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, 12, &month, NULL) ||
        !g_ascii_string_to_unsigned(parts[2], 10, 1, 31, &day, NULL) ||
        !g_date_valid_dmy(day, month, year))
        return loader_expected(loader, node, "a real date as YYYY-MM-DD, like \"2027-02-06\"");
    GDate date = {0};
    g_date_set_dmy(&date, day, month, year);
    *(int *)field = (int)g_date_get_julian(&date);
    return true;
}

static const Key campaign_key_list[] = {
    {"from", read_date, FIELD(Campaign, first_day), .required = true, ABOUT(DATE, "Its first day")},
    {"to", read_date, FIELD(Campaign, last_day), .required = true, ABOUT(DATE, "Its last day")},
    {"start", read_scene_name, FIELD(Campaign, start), .refers = "scene", .required = true,
     ABOUT(NAME, "The starting scene meanwhile")},
};

const KeyTable campaign_keys = {.name = "campaign", .what = "a campaign", KEYS(campaign_key_list)};

static void read_campaign(Loader *loader, const Node *node, Campaign *campaign)
{
    if (!keys_read(loader, node, &campaign_keys, campaign))
        return;
    keys_require(loader, node, &campaign_keys, "start", "\"a_scene\"");
    if (keys_require(loader, node, &campaign_keys, "from", "\"2027-02-06\"") &&
        keys_require(loader, node, &campaign_keys, "to", "\"2027-02-20\"") &&
        campaign->last_day < campaign->first_day)
        loader_expected(loader, node_get(node, "to"), "on or after \"from\"");
}

static const Key hours_key_list[] = {
    {"open", read_node, FIELD(HoursNodes, open), .many = AS_LIST, .otherwise = "always",
     ABOUT(TEXT, "Days and local times, outside which the screen is off. `\"sat, sun 10:00-13:00, "
                 "14:00-02:00\"` closes after midnight; no days means every day")},
    {"campaigns", read_node, FIELD(HoursNodes, campaigns), .table = &campaign_keys, .many = AS_LIST,
     ABOUT(GROUP, "Other starting scenes, by date. Where two overlap, the later in the list wins")},
};

const KeyTable hours_keys = {.name = "hours", .what = "\"hours\"", KEYS(hours_key_list)};

void read_hours(Loader *loader)
{
    const HoursNodes *nodes = &loader->hours;
    Hours *hours = &loader->show.hours;
    if (nodes->open)
        read_openings(loader, nodes->open, hours);
    hours->campaign_count = nodes->campaigns ? node_length(nodes->campaigns) : 0;
    Campaign *campaigns = ARENA_NEW(loader->keep, Campaign, hours->campaign_count);
    for (int i = 0; i < hours->campaign_count; i++)
        read_campaign(loader, node_item(nodes->campaigns, i), &campaigns[i]);
    hours->campaigns = campaigns;
}
