#include "console/advice.h"

#include "base/json_text.h"

#define ANY_TEXT NULL
#define OUT_OF_REACH                                                                               \
    "The group's server is out of reach, so no shared prize is won and no code redeemed."
#define LOW_STOCK_SHARE 10

typedef struct {
    const char *level, *what, *cure, *page;
} Advice;

/* It applies if the status has `value` at the JSON pointer `at`, or for ANY_TEXT, anything. */
static const struct {
    const char *at, *value;
    const char *detail_at;
    Advice advice;
} rules[] = {
    {"/state",
     "stopped",
     NULL,
     {"error", "Diorama is not running, so the screen is dark and no code can be redeemed.",
      "It starts again by itself. If this lasts a minute, switch the kiosk off and on.", NULL}},
    {"/state",
     "error",
     "/last_reload_error",
     {"error", "The show cannot start, because it has a mistake.",
      "Correct it, or bring back an earlier version.", "show"}},
    {"/display/state",
     "waiting",
     "/display/reason",
     {"error", "There is no screen to show the picture on.",
      "Check the screen's power and its cable. The show returns by itself.", NULL}},
    {"/store/state",
     "failing",
     "/store/error",
     {"error", "No prizes can be won, because they cannot be stored.",
      "If the disk is full, remove large files from the show. If the store is damaged, restore a "
      "backup.",
      "prizes"}},
    {"/store/temporary_file_system",
     ANY_TEXT,
     NULL,
     {"error", "Switching the kiosk off would forget every code and refill the stock.",
      "Ask whoever set it up to turn off its read-only mode, or to give the prizes a partition.",
      NULL}},
    {"/store/held_back",
     ANY_TEXT,
     "/store/held_back",
     {"error", "A prize is left out of the draw, as it is unclear whether it is new or renamed.",
      "Settle that in the show, as the detail says.", "show"}},
    {"/store/group/state",
     "none",
     NULL,
     {"error", "Shared prizes are left out of the draw, as this kiosk is in no group.",
      "Ask whoever set it up to join it to the others, or take “shared” off those prizes.",
      "show"}},
    {"/store/group/state",
     "recovering",
     "/store/group/error",
     {"error", "The group's server has lost data, so shared prizes and the till are waiting.",
      "Switch on every kiosk of the group. They put the data back by themselves.", NULL}},
    {"/store/group/state",
     "offline",
     "/store/group/error",
     {"error", OUT_OF_REACH, "Check the network and the server. The kiosk catches up by itself.",
      NULL}},
    {"/store/group/state",
     "stopped",
     "/store/group/error",
     {"error", OUT_OF_REACH, "If this lasts a minute, switch the kiosk off and on.", NULL}},
    {"/store/group/warning",
     ANY_TEXT,
     "/store/group/warning",
     {"warning", "This kiosk does not agree with the others of its group.",
      "Correct what the detail says.", NULL}},
    {"/art/state",
     "failing",
     "/art/faults",
     {"error", "A picture or a sound is missing from the show.", "Add the file again.", "show"}},
    {"/last_reload_error",
     ANY_TEXT,
     "/last_reload_error",
     {"warning", "The last change has a mistake, so the show from before is still playing.",
      "Correct it before the kiosk is next switched off.", "show"}},
    {"/hours/clock_doubted",
     "true",
     "/hours/clock",
     {"warning", "The kiosk is not sure of the time, so it ignores opening hours and campaigns.",
      "Set the clock from this device.", "settings"}},
    {"/store/clock",
     "doubted",
     "/hours/clock",
     {"warning", "The date has jumped, so daily prize limits go on from the last win.",
      "Check the date, and set the clock from this device if it is wrong.", "settings"}},
    {"/sound/state",
     "failing",
     "/sound/error",
     {"warning", "There is no sound.",
      "Check the speaker and its cable. The sound returns by itself.", NULL}},
    {"/flaws",
     ANY_TEXT,
     "/flaws",
     {"warning", "Something is not drawn as it was designed.",
      "Add the font or replace the picture that the detail names.", "show"}},
    {"/detail",
     "low",
     NULL,
     {"warning", "The kiosk cannot keep up, so it leaves out some decoration.",
      "If the show stutters, use fewer or smaller moving things, and keep the kiosk cool.",
      "show"}},
};

static const Advice bad_table = {"warning", "A table cannot be read, so its old rows are showing.",
                                 "Correct the table.", "show"};
static const Advice bad_panel = {
    "warning", "Part of the touch screen reports touches by itself, and is being ignored.",
    "Clean and dry the glass, and loosen whatever presses on it.", NULL};

/* A list gives a line for each item. NULL if there is nothing there. For g_free. */
static char *text_at(json_object *status, const char *pointer)
{
    json_object *value = NULL;
    if (!pointer || json_pointer_get(status, pointer, &value) < 0 ||
        !json_object_is_type(value, json_type_array))
        return g_strdup(json_object_get_string(value));
    GString *lines = g_string_new(NULL);
    for (size_t i = 0; i < json_object_array_length(value); i++)
        g_string_append_printf(lines, "%s%s", i ? "\n" : "",
                               json_object_get_string(json_object_array_get_idx(value, i)));
    return g_string_free(lines, lines->len == 0);
}

static void add(json_object *list, const Advice *advice, const char *detail)
{
    for (size_t i = 0; detail && i < json_object_array_length(list); i++) {
        /* An earlier rule has put the same trouble more strongly. */
        if (g_str_equal(json_text_of(json_object_array_get_idx(list, i), "detail"), detail))
            return;
    }
    json_object *entry = json_object_new_object();
    json_add_text(entry, "level", advice->level);
    json_add_text(entry, "what", advice->what);
    json_add_text(entry, "cure", advice->cure);
    json_add_text(entry, "detail", detail);
    json_add_text(entry, "page", advice->page);
    json_object_array_add(list, entry);
}

static void advise_on_tables(json_object *list, json_object *tables)
{
    json_object_iter table;
    json_object_object_foreachC(tables, table)
    {
        if (!g_str_equal(json_object_get_string(table.val), "ok"))
            add(list, &bad_table, json_object_get_string(table.val));
    }
}

static void advise_on_device(json_object *list, json_object *device)
{
    g_autofree char *ignored = text_at(device, "/ignored");
    if (ignored)
        add(list, &bad_panel, ignored);
}

static void advise_on_prize(json_object *list, json_object *prize)
{
    const int64_t stock = json_object_get_int64(json_object_object_get(prize, "stock"));
    const int64_t left = json_object_get_int64(json_object_object_get(prize, "left"));
    if (!stock || left * LOW_STOCK_SHARE > stock ||
        json_object_get_double(json_object_object_get(prize, "weight")) <= 0)
        return;
    const char *label = json_text_of(prize, "label");
    g_autofree char *what =
        left ? g_strdup_printf("Only %" G_GINT64_FORMAT " left of “%s”.", left, label)
             : g_strdup_printf("“%s” has run out.", label);
    add(list, &(Advice){"warning", what, "Restock it, if you have more.", "prizes"}, NULL);
}

static void advise_on_each(json_object *list, json_object *items,
                           void (*advise)(json_object *list, json_object *item))
{
    for (size_t i = 0; items && i < json_object_array_length(items); i++)
        advise(list, json_object_array_get_idx(items, i));
}

json_object *advice_list(json_object *status, json_object *prizes)
{
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_autofree char *value = text_at(status, rules[i].at);
        g_autofree char *detail = text_at(status, rules[i].detail_at);
        if (value && (!rules[i].value || g_str_equal(value, rules[i].value)))
            add(list, &rules[i].advice, detail);
    }
    if (json_object_object_get(status, "tables"))
        advise_on_tables(list, json_object_object_get(status, "tables"));
    advise_on_each(list, json_object_object_get(status, "devices"), advise_on_device);
    advise_on_each(list, prizes, advise_on_prize);
    return list;
}
