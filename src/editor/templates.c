#include "editor/templates.h"

#include <inttypes.h>

#include "base/file.h"

#define MAX_STRIP_BYTES (4 << 20)

static char *find_file(const Workspace *workspace, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(workspace->templates, name, SHOW_FILE, NULL);
    if (*name && *name != '.' && !strchr(name, '/') && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&path);
    g_set_error(error, REFUSAL, REFUSAL_MISSING, "There is no such template.");
    return NULL;
}

static char *read_about(const char *path)
{
    g_autoptr(GBytes) bytes = file_read(path, LIMIT_EDITED_TEXT_BYTES, NULL);
    g_auto(GStrv) lines = g_strsplit(bytes ? g_bytes_get_data(bytes, NULL) ?: "" : "", "\n", -1);
    GString *const about = g_string_new(NULL);
    for (char **line = lines; *line && g_str_has_prefix(*line, "# "); line++)
        g_string_append(about, *line + 1);
    return g_strstrip(g_string_free(about, false));
}

json_object *templates_list(const Workspace *workspace)
{
    g_autoptr(Tree) abouts = tree_new();
    g_autoptr(GDir) dir = g_dir_open(workspace->templates, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = find_file(workspace, name, NULL);
        g_autofree char *about = path ? read_about(path) : NULL;
        tree_set(abouts, name, about);
    }
    json_object *const list = json_object_new_array();
    g_auto(GStrv) names = tree_paths(abouts);
    for (char **name = names; *name; name++) {
        json_object *const template = json_object_new_object();
        json_add_text(template, "name", *name);
        json_add_text(template, "about", tree_get(abouts, *name));
        json_object_array_add(list, template);
    }
    return list;
}

Tree *templates_read(const Workspace *workspace, const char *name, GError **error)
{
    g_autofree char *path = find_file(workspace, name, error);
    g_auto(ShowFolder) folder = {0};
    return path && show_folder_init(&folder, path, workspace->blobs, error)
               ? show_folder_read(&folder, error)
               : NULL;
}

json_object *templates_strip(const Workspace *workspace, const char *name, GError **error)
{
    g_autofree char *path = find_file(workspace, name, error);
    if (!path)
        return NULL;
    g_autofree char *kept_path = g_strdup_printf("%s/strip-%s.json", workspace->folder, name);
    g_autofree char *version = g_strdup_printf("%" PRIx64, file_version(path));
    g_autoptr(json_object) kept = json_text_read(kept_path, MAX_STRIP_BYTES, NULL);
    if (g_strcmp0(json_text_of(kept, "version"), version) == 0)
        return g_steal_pointer(&kept);
    g_autoptr(json_object) request = json_object_new_object();
    json_add_text(request, "name", name);
    json_object *const strip = draft_link_ask(workspace->link, "strip", request, error);
    if (strip) {
        json_add_text(strip, "version", version);
        g_file_set_contents(kept_path, json_object_to_json_string(strip), -1, NULL);
    }
    return strip;
}
