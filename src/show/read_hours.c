#include "show/openings.h"
#include "show/sections.h"
#include "show/values.h"

static void read_openings(Loader *loader, const Node *node, Hours *hours)
{
    g_autoptr(GArray) openings = g_array_new(FALSE, FALSE, sizeof(Opening));
    for (int i = 0; i < node_length(node) && openings->len <= LIMIT_OPENINGS; i++) {
        const Node *item = node_item(node, i);
        if (!item->string || !openings_parse(item->string, openings))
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
