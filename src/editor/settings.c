#include "editor/settings.h"

#include "editor/conf_edit.h"
#include "editor/conf_text.h"
#include "show/openings.h"
#include "show/show.h"

static const struct Setting {
    const char *group, *key;
    bool is_list;
} settings[] = {
    {"hours", "open", true},
    {"hours", "campaigns", true},
    {"display", "rotate", false},
    {"sound", "volume", false},
};
#define FOR_EACH_SETTING(setting)                                                                  \
    for (const struct Setting *setting = settings; setting < settings + G_N_ELEMENTS(settings);    \
         setting++)

static json_object *member(json_object *group, const char *key)
{
    return json_object_object_get(group, conf_spelling(group, key));
}

/* What each file of a show says, by its path, in the order that they are read. */
static json_object *read_files(const Workspace *workspace, Tree *tree, GError **error)
{
    g_autoptr(json_object) files = json_object_new_object();
    g_auto(GStrv) paths = tree_paths(tree);
    for (char **path = paths; *path; path++) {
        if (!g_str_equal(tree_path_kind(*path), "show"))
            continue;
        g_autofree char *text = blobs_read_text(workspace->blobs, tree, *path, error);
        json_object *const values = text ? conf_values(*path, text, error) : NULL;
        if (!values)
            return NULL;
        json_object_object_add(files, *path, values);
    }
    return g_steal_pointer(&files);
}

/* The last file that gives it, which is the one that counts. */
static const char *find_file(json_object *files, const struct Setting *setting)
{
    const char *found = SHOW_FILE;
    json_object_object_foreach(files, path, values)
    {
        if (member(member(values, setting->group), setting->key))
            found = path;
    }
    return found;
}

static json_object *find_value(json_object *files, const struct Setting *setting)
{
    json_object *const values = json_object_object_get(files, find_file(files, setting));
    return member(member(values, setting->group), setting->key);
}

static json_object *list_scenes(json_object *files)
{
    json_object *const scenes = json_object_new_array();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    json_object_object_foreach(files, path, values)
    {
        (void)path;
        if (!json_object_is_type(member(values, "scenes"), json_type_object))
            continue;
        json_object_object_foreach(member(values, "scenes"), name, scene)
        {
            (void)scene;
            if (g_hash_table_add(seen, name))
                json_object_array_add(scenes, json_object_new_string(name));
        }
    }
    return scenes;
}

static void add_time(json_object *row, const char *key, int minute)
{
    g_autofree char *text = g_strdup_printf("%02d:%02d", minute / 60 % 24, minute % 60);
    json_add_text(row, key, text);
}

/* A row for each span of time in `line`, with all its days. */
static void add_opening_rows(json_object *rows, const char *line)
{
    g_autoptr(GArray) array = g_array_new(false, false, sizeof(Opening));
    openings_parse(line, array);
    const Opening *const openings = (const Opening *)array->data;
    json_object *days = NULL;
    for (guint i = 0; i < array->len; i++) {
        if (openings[i].weekday == openings[0].weekday) {
            json_object *const row = json_object_new_object();
            days = json_object_new_array();
            json_object_object_add(row, "days", days);
            add_time(row, "from", openings[i].open_minute);
            add_time(row, "to", openings[i].close_minute);
            json_object_array_add(rows, row);
        }
        json_object_array_add(days, json_object_new_int(openings[i].weekday - 1));
    }
}

static json_object *list_openings(json_object *lines)
{
    json_object *const rows = json_object_new_array();
    for (size_t i = 0; i < json_object_array_length(lines); i++)
        add_opening_rows(rows, json_object_get_string(json_object_array_get_idx(lines, i)) ?: "");
    return rows;
}

/* The revision is of these settings alone, so that no other change gets in their way. */
static json_object *describe(json_object *files)
{
    json_object *const answer = json_object_new_object();
    FOR_EACH_SETTING(setting)
    {
        json_object *value = json_object_get(find_value(files, setting));
        if (setting->is_list && !json_object_is_type(value, json_type_array)) {
            json_object *const list = json_object_new_array();
            if (value)
                json_object_array_add(list, value);
            value = list;
        }
        json_object_object_add(answer, setting->key, value);
    }
    g_autofree char *revision =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, json_object_to_json_string(answer), -1);
    json_add_text(answer, "revision", revision);
    json_object_object_add(answer, "openings", list_openings(member(answer, "open")));
    json_object_object_add(answer, "scenes", list_scenes(files));
    return answer;
}

json_object *settings_read(const Workspace *workspace, GError **error)
{
    g_autoptr(json_object) files = read_files(workspace, workspace->live, error);
    return files ? describe(files) : NULL;
}

/* Tries it in a show that has nothing else but the names of the scenes. */
static bool check_value(const struct Setting *setting, json_object *value, json_object *scenes,
                        GError **error)
{
    g_autoptr(GString) text = g_string_new("scenes = { ");
    for (size_t i = 0; i < json_object_array_length(scenes); i++)
        g_string_append_printf(text, "%s = {}; ",
                               json_object_get_string(json_object_array_get_idx(scenes, i)));
    g_string_append_printf(text, "}; %s = { %s = ", setting->group, setting->key);
    if (!conf_write_value(text, value, error))
        return false;
    g_string_append(text, "; };");
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load_text("settings", text->str, problems);
    return show || refuse(error, REFUSAL_INVALID, "%s", strchr(problems->pdata[0], ' ') + 1);
}

static void add_edit(json_object *edits_by_path, const char *path, json_object *values,
                     const struct Setting *setting, json_object *value)
{
    json_object *const steps = json_object_new_array(), *const edit = json_object_new_object();
    json_object_array_add(steps, json_object_new_string(conf_spelling(values, setting->group)));
    json_object_array_add(
        steps, json_object_new_string(conf_spelling(member(values, setting->group), setting->key)));
    json_object_object_add(edit, "path", steps);
    json_object_object_add(edit, "set", json_object_get(value));
    if (!json_object_object_get(edits_by_path, path))
        json_object_object_add(edits_by_path, path, json_object_new_array());
    json_object_array_add(json_object_object_get(edits_by_path, path), edit);
}

bool settings_change(Workspace *workspace, json_object *request, const Publisher *publisher,
                     GError **error)
{
    g_autoptr(json_object) files = read_files(workspace, workspace->live, error);
    if (!files)
        return false;
    g_autoptr(json_object) before = describe(files);
    if (!json_object_equal(member(before, "revision"), member(request, "revision")))
        return refuse(error, REFUSAL_STALE,
                      "Somebody else has just changed these settings. Look, then try again.");
    g_autoptr(json_object) edits = json_object_new_object();
    FOR_EACH_SETTING(setting)
    {
        json_object *value;
        if (!json_object_object_get_ex(request, setting->key, &value))
            continue;
        if (json_object_is_type(value, json_type_array) && !json_object_array_length(value))
            value = NULL;
        if (value && !check_value(setting, value, member(before, "scenes"), error))
            return false;
        /* To be gone, it must go from the earlier files too. */
        json_object_object_foreach(files, path, values)
        {
            if (!value || g_str_equal(path, find_file(files, setting)))
                add_edit(edits, path, values, setting, value);
        }
    }
    return workspace_edit_live(workspace, edits, publisher, error);
}

void settings_carry_over(const Workspace *workspace, Tree *tree)
{
    /* Not campaigns, which name the old show's scenes. */
    static const struct Setting of_the_kiosk[] = {
        {"display", "connector", false}, {"display", "mode", false},
        {"display", "rotate", false},    {"touch", "device", false},
        {"touch", "calibration", true},  {"sound", "device", false},
        {"sound", "volume", false},      {"hours", "open", true},
    };
    g_autoptr(json_object) old = read_files(workspace, workspace->live, NULL);
    g_autoptr(json_object) new = read_files(workspace, tree, NULL);
    g_autoptr(json_object) edits = json_object_new_object();
    for (size_t i = 0; old && new &&i < G_N_ELEMENTS(of_the_kiosk); i++) {
        const struct Setting *const setting = &of_the_kiosk[i];
        json_object *const value = find_value(old, setting);
        if (value && !find_value(new, setting))
            add_edit(edits, SHOW_FILE, member(new, SHOW_FILE), setting, value);
    }
    g_autofree char *id =
        workspace_edit(workspace, tree, SHOW_FILE, member(edits, SHOW_FILE), NULL);
    if (id)
        tree_set(tree, SHOW_FILE, id);
}
