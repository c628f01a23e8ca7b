#include "editor/import.h"

#include "editor/disk.h"
#include "editor/folder.h"

/* Notepad and TextEdit add an ending of their own, which Windows and the Finder then hide. */
#define CONF_ENDING "\\.conf(\\.conf|\\.txt|\\.rtf)?$"

void import_finish(Import *import)
{
    g_free(import->main_file);
    g_free(import->rival);
    g_clear_pointer(&import->tree, g_hash_table_unref);
}

static bool is_hidden(const char *name)
{
    return *name == '.' || strstr(name, "/.") || g_str_has_prefix(name, "__MACOSX/");
}

/* With a plain .conf at its end. NULL if it is no configuration file. */
static char *plain_conf_name(const char *name)
{
    g_autoptr(GRegex) ending = g_regex_new(CONF_ENDING, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    return g_regex_match(ending, name, 0, NULL)
               ? g_regex_replace_literal(ending, name, -1, 0, ".conf", 0, NULL)
               : NULL;
}

static const char *last_part(const char *name)
{
    const char *const slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

static void offer_main_file(Import *import, const char *name, const char *plain)
{
    int rank = g_ascii_strcasecmp(last_part(plain), SHOW_FILE) == 0 ? 0 : 1;
    for (const char *letter = name; *letter; letter++)
        rank += 2 * (*letter == '/');
    if (!import->main_file || rank < import->main_rank) {
        g_free(import->main_file);
        g_clear_pointer(&import->rival, g_free);
        import->main_file = g_strdup(name);
        import->main_rank = rank;
    } else if (rank == import->main_rank && !import->rival) {
        import->rival = g_strdup(name);
    }
}

bool import_survey(Import *import, const char *name, int64_t bytes, GError **error)
{
    if (is_hidden(name))
        return true;
    g_autofree char *plain = plain_conf_name(name);
    if (plain)
        offer_main_file(import, name, plain);
    import->bytes += bytes;
    return blobs_check_totals(++import->files, import->bytes, error);
}

bool import_end_survey(const Import *import, const char *holder, GError **error)
{
    if (!import->main_file)
        return refuse(error, REFUSAL_INVALID, "The %s holds no show: it has no " SHOW_FILE ".",
                      holder);
    if (import->rival)
        return refuse(error, REFUSAL_INVALID,
                      "The %s holds two shows, \"%s\" and \"%s\". Remove one of them.", holder,
                      import->main_file, import->rival);
    return disk_check_room(import->blobs, import->bytes, error);
}

/* NULL unless `path` is in the .d folder of the main file, by its own name or by the usual one. */
static char *place_drop_in(const Import *import, const char *path)
{
    g_autofree char *main_name = plain_conf_name(last_part(import->main_file));
    g_autofree char *own_folder = g_strconcat(main_name, ".d/", NULL);
    g_autofree char *folder = g_strndup(path, last_part(path) - path);
    if (g_ascii_strcasecmp(folder, own_folder) != 0 &&
        g_ascii_strcasecmp(folder, DROP_IN_FOLDER) != 0)
        return NULL;
    g_autofree char *plain = plain_conf_name(last_part(path));
    return g_strconcat(DROP_IN_FOLDER, plain ?: last_part(path), NULL);
}

static bool is_installed(const Import *import, const char *path)
{
    if (!g_str_has_prefix(path, TEMPLATES_LINK "/"))
        return false;
    g_autofree char *installed = g_strconcat(import->templates, strchr(path, '/'), NULL);
    return g_file_test(installed, G_FILE_TEST_IS_REGULAR);
}

char *import_place(const Import *import, const char *name)
{
    const size_t top = last_part(import->main_file) - import->main_file;
    if (g_str_equal(name, import->main_file))
        return g_strdup(SHOW_FILE);
    if (is_hidden(name) || strncmp(name, import->main_file, top) != 0)
        return NULL;
    g_autofree char *path = place_drop_in(import, name + top) ?: g_strdup(name + top);
    return tree_path_kind(path) && !is_installed(import, path) ? g_steal_pointer(&path) : NULL;
}

static bool survey_file(void *import, const char *name, const char *real G_GNUC_UNUSED,
                        const struct stat *status, GError **error)
{
    return import_survey(import, name, status->st_size, error);
}

static bool take_file(void *data, const char *name, const char *real,
                      const struct stat *status G_GNUC_UNUSED, GError **error)
{
    const Import *const import = data;
    g_autofree char *path = import_place(import, name);
    if (!path)
        return true;
    if (tree_get(import->tree, path))
        return refuse(error, REFUSAL_INVALID,
                      "\"%s\" and another file both stand for %s. Remove one of them.", name, path);
    g_autofree char *id =
        tree_check_path(path, error) ? blobs_add_file(import->blobs, real, error) : NULL;
    tree_set(import->tree, path, id);
    return id != NULL;
}

Tree *import_folder(const char *path, const char *blobs, const char *templates, GError **error)
{
    g_autofree char *config = g_build_filename(path, SHOW_FILE, NULL);
    g_auto(ShowFolder) folder = {0};
    g_auto(Import) import = {blobs, templates, .tree = tree_new()};
    return show_folder_init(&folder, config, blobs, error) &&
                   show_folder_walk(&folder, survey_file, &import, error) &&
                   import_end_survey(&import, "folder", error) &&
                   show_folder_walk(&folder, take_file, &import, error)
               ? g_steal_pointer(&import.tree)
               : NULL;
}
