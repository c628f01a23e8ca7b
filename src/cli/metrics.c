#include "cli/metrics.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/json_text.h"
#include "cli/command.h"
#include "daemon/asking.h"
#include "daemon/state.h"
#include "show/prize.h"

/* For each of two requests, which leaves a hung daemon reported before the timer's next turn. */
#define ANSWER_SECONDS 10
#define MILLI 1e-3
#define MEBI 1048576.0

/* One whose name ends in _total is a counter, and any other a gauge. */
typedef struct {
    const char *name;
    const char *field; /* a JSON pointer. Where it leads to nothing, there is no sample */
    const char *help;
    const char *is, *is_not; /* for a text: it counts as 1 if it is this, or if it is not that */
    double scale;            /* to the base unit, unless 0 */
} Metric;

static const Metric status_metrics[] = {
    {"uptime_seconds", "/uptime_seconds", .help = "Time since the daemon started."},
    {"open", "/hours/open", .help = "Whether the show is within its opening hours."},
    {"clock_doubted", "/hours/clock_doubted",
     .help = "Whether the show needs a date that cannot be trusted."},
    {"screen_on", "/display/state", "Whether a screen is connected and powered.", .is = "on"},
    {"frames_total", "/frames", .help = "Frames drawn. A still scene draws none."},
    {"late_frames_total", "/late_frames", .help = "Frames that missed their refresh."},
    {"overloaded_frames_total", "/overloaded_frames",
     .help = "Frames in which the show could not keep up."},
    {"frame_median_seconds", "/frame_ms_median", "Median time to make a recent frame.",
     .scale = MILLI},
    {"frame_p99_seconds", "/frame_ms_p99", "99th percentile of the time to make a recent frame.",
     .scale = MILLI},
    {"touch_median_seconds", "/touch_ms_median", "Median time from a recent touch to its frame.",
     .scale = MILLI},
    {"detail_low", "/detail", "Whether high-detail layers are being left out.", .is = "low"},
    {"objects", "/objects", .help = "Objects in the scene."},
    {"art_bytes", "/art/megabytes", "Memory that holds art, to a tenth of a megabyte.",
     .scale = MEBI},
    {"art_failing", "/art/state", "Whether some art cannot be drawn.", .is = "failing"},
    {"sound_failing", "/sound/state", "Whether some sound cannot be played.", .is = "failing"},
    {"store_failing", "/store/state", "Whether the store cannot be written.", .is = "failing"},
    {"group_online", "/store/group/state", "Whether shared prizes can be given.", .is = "online"},
    {"group_unsent_wins", "/store/group/unsent",
     .help = "Wins that the group's server has yet to hear of."},
    {"volume_ratio", "/volume", "The volume, on top of the show's own.", .scale = 0.01},
    {"reloads_total", "/reloads", .help = "Reloads that succeeded."},
    {"failed_reloads_total", "/failed_reloads", .help = "Reloads that were refused."},
};

static const Metric counter_metric = {"show_value", "", .help = "Each of the show's counters."};
static const Metric table_metric = {
    "table_failing", "", "Whether a table's last good rows are being kept.", .is_not = "ok"};

/* None is a counter: a win that was never shown goes back to stock, and a backup may be restored.
 */
static const Metric prize_metrics[] = {
    {"prize_stock", "/stock", .help = "A limited prize's whole stock, restocks included."},
    {"prize_left", "/left", .help = "What is left of a limited prize's stock."},
    {"prize_won", "/won", .help = "Wins of a prize."},
    {"prize_won_today", "/won_today", .help = "Today's wins of a prize."},
    {"prize_redeemed", "/redeemed", .help = "Wins of a prize that have been redeemed."},
};

typedef struct {
    GString *text;
    const char *last_name; /* whose HELP and TYPE have been written */
} Report;

static void append_label(GString *text, const char *label, const char *value)
{
    g_autofree char *valid = g_utf8_make_valid(value, -1);
    g_autoptr(GString) escaped = g_string_new(valid);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    g_string_replace(escaped, "\n", "\\n", 0);
    g_string_append_printf(text, "{%s=\"%s\"}", label, escaped->str);
}

/* A metric's samples must follow one another. `label` may be NULL. */
static void add_sample(Report *report, const Metric *metric, const char *label,
                       const char *label_value, double number)
{
    if (g_strcmp0(report->last_name, metric->name) != 0)
        g_string_append_printf(report->text, "# HELP diorama_%s %s\n# TYPE diorama_%s %s\n",
                               metric->name, metric->help, metric->name,
                               g_str_has_suffix(metric->name, "_total") ? "counter" : "gauge");
    report->last_name = metric->name;
    g_string_append_printf(report->text, "diorama_%s", metric->name);
    if (label)
        append_label(report->text, label, label_value);
    g_string_append_printf(report->text, " %.15g\n", number);
}

static void add_number(Report *report, const char *name, const char *help, double number)
{
    add_sample(report, &(Metric){name, .help = help}, NULL, NULL, number);
}

static void add_field(Report *report, const Metric *metric, const char *label,
                      const char *label_value, json_object *object)
{
    json_object *value;
    if (json_pointer_get(object, metric->field, &value) < 0 || !value)
        return;
    const char *text = json_object_get_string(value);
    const double number = metric->is       ? strcmp(text, metric->is) == 0
                          : metric->is_not ? strcmp(text, metric->is_not) != 0
                                           : json_object_get_double(value) * (metric->scale ?: 1);
    add_sample(report, metric, label, label_value, number);
}

static void add_members(Report *report, const Metric *metric, const char *label, json_object *group)
{
    if (!json_object_is_type(group, json_type_object))
        return;
    json_object_object_foreach(group, name, member)
    {
        add_field(report, metric, label, name, member);
    }
}

static void add_states(Report *report, const char *current)
{
    static const Metric metric = {"state", .help = "1 for the state that the daemon is in."};
    static const DaemonState lasting[] = {STATE_PLAYING, STATE_CLOSED, STATE_BROKEN,
                                          STATE_CALIBRATING, STATE_INVITING};
    for (size_t i = 0; i < G_N_ELEMENTS(lasting); i++) {
        const char *name = state_name(lasting[i]);
        add_sample(report, &metric, "state", name, g_str_equal(name, current));
    }
}

static size_t length_of(const json_object *list)
{
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

static int count_touch_screens(const json_object *devices)
{
    int count = 0;
    for (size_t i = 0; i < length_of(devices); i++)
        count += *json_text_of(json_object_array_get_idx(devices, i), "calibration") != '\0';
    return count;
}

static void add_status(Report *report, json_object *status)
{
    static const Metric scene = {"scene_info", .help = "The scene that the show is in."};
    add_states(report, json_text_of(status, "state"));
    if (*json_text_of(status, "scene"))
        add_sample(report, &scene, "scene", json_text_of(status, "scene"), 1);
    for (size_t i = 0; i < G_N_ELEMENTS(status_metrics); i++)
        add_field(report, &status_metrics[i], NULL, NULL, status);
    add_number(report, "last_reload_failed", "Whether the last show that was read was refused.",
               *json_text_of(status, "last_reload_error") != '\0');
    add_number(report, "touch_screens", "Touch devices in use.",
               count_touch_screens(json_object_object_get(status, "devices")));
    add_members(report, &counter_metric, "counter", json_object_object_get(status, "counters"));
    add_members(report, &table_metric, "table", json_object_object_get(status, "tables"));
}

/* Pools that name the same prize share its figures, which must be summed only once. */
static void add_prizes(Report *report, const json_object *lines)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) prizes = g_ptr_array_new();
    for (size_t i = 0; i < length_of(lines); i++) {
        json_object *line = json_object_array_get_idx(lines, i);
        if (json_flag_of(line, "offered") &&
            g_hash_table_add(seen, prize_key(json_text_of(line, "name"))))
            g_ptr_array_add(prizes, line);
    }
    for (size_t m = 0; m < G_N_ELEMENTS(prize_metrics); m++) {
        for (unsigned i = 0; i < prizes->len; i++)
            add_field(report, &prize_metrics[m], "prize", json_text_of(prizes->pdata[i], "name"),
                      prizes->pdata[i]);
    }
}

/* Returns that member of the answer. */
static json_object *ask_for(const char *socket, const char *request, const char *member,
                            GError **error)
{
    g_autoptr(FILE) stream = asking_send(socket, request, -1, ANSWER_SECONDS, error);
    g_autoptr(json_object) answer = stream ? asking_read_answer(stream) : NULL;
    const char *problem = answer ? json_text_of(answer, "error") : "Diorama did not answer";
    json_object *wanted = *problem ? NULL : json_object_object_get(answer, member);
    if (stream && !wanted)
        error_set(error, "%s: %s", socket, problem);
    return json_object_get(wanted);
}

static bool gather(Report *report, const char *socket, GError **error)
{
    g_autoptr(json_object) status = ask_for(socket, "status", "status", error);
    add_number(report, "up", "Whether the daemon answered.", status != NULL);
    if (!status)
        return false;
    add_status(report, status);
    g_autoptr(json_object) lines = ask_for(socket, "prizes {\"do\":\"list\"}", "prizes", NULL);
    add_number(report, "store_unreadable", "Whether the stock could not be read from the store.",
               lines == NULL);
    add_prizes(report, lines);
    return true;
}

int metrics_report(const char *socket, const char *file)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    const bool is_up = gather(&(Report){.text = text}, socket, &error);
    if (!file) {
        fputs(text->str, stdout);
        return is_up ? EXIT_SUCCESS : command_fail(error);
    }
    /* That the daemon is down is news for the file's reader, and no failure of the timer's. */
    g_clear_error(&error);
    return g_file_set_contents_full(file, text->str, (gssize)text->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0644, &error)
               ? EXIT_SUCCESS
               : command_fail(error);
}
