#include "editor/tree.h"

#include <stdlib.h>

#include "base/json_text.h"
#include "base/strings.h"

Tree *tree_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

Tree *tree_copy(Tree *tree)
{
    Tree *const copy = tree_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, tree);
    for (void *path, *id; g_hash_table_iter_next(&each, &path, &id);)
        tree_set(copy, path, id);
    return copy;
}

const char *tree_get(Tree *tree, const char *path)
{
    return g_hash_table_lookup(tree, path);
}

void tree_set(Tree *tree, const char *path, const char *id)
{
    if (id)
        g_hash_table_insert(tree, g_strdup(path), g_strdup(id));
    else
        g_hash_table_remove(tree, path);
}

GStrv tree_paths(Tree *tree)
{
    guint count;
    g_autofree void **paths = g_hash_table_get_keys_as_array(tree, &count);
    qsort(paths, count, sizeof *paths, string_compare);
    return g_strdupv((char **)paths);
}

GStrv tree_differences(Tree *a, Tree *b)
{
    g_autoptr(Tree) differing = tree_new();
    for (int side = 0; side < 2; side++) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, side ? b : a);
        for (void *path, *id; g_hash_table_iter_next(&each, &path, &id);) {
            if (g_strcmp0(id, tree_get(side ? a : b, path)) != 0)
                tree_set(differing, path, id);
        }
    }
    return tree_paths(differing);
}

char *tree_revision(Tree *tree)
{
    g_autoptr(json_object) files = tree_to_json(tree);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, json_object_to_json_string(files), -1);
}

json_object *tree_to_json(Tree *tree)
{
    json_object *const files = json_object_new_object();
    g_auto(GStrv) paths = tree_paths(tree);
    for (char **path = paths; *path; path++)
        json_add_text(files, *path, tree_get(tree, *path));
    return files;
}

Tree *tree_from_json(json_object *files)
{
    Tree *const tree = tree_new();
    if (json_object_is_type(files, json_type_object)) {
        json_object_object_foreach(files, path, id)
        {
            tree_set(tree, path, json_object_get_string(id));
        }
    }
    return tree;
}

const char *tree_path_kind(const char *path)
{
    static const char *const kinds[][2] = {
        {"table", " csv tsv "},
        {"picture", " png apng jpg jpeg jfif gif webp heic heif avif tif tiff bmp svg svgz "},
        {"font", " ttf otf ttc otc woff woff2 "},
        {"sound", " wav ogg oga opus mp3 flac m4a aac aif aiff "},
        {"video", " mp4 m4v mov webm mkv "},
        {"data", " json tmx tsx tx tmj tsj tj xml txt md "},
    };
    const char *const dot = strrchr(path, '.');
    if (g_str_equal(path, SHOW_FILE) ||
        (g_str_has_prefix(path, DROP_IN_FOLDER) && g_str_has_suffix(path, ".conf") &&
         !strchr(path + strlen(DROP_IN_FOLDER), '/')))
        return "show";
    if (!dot || strchr(dot, ' '))
        return NULL;
    g_autofree char *ending = g_strdup_printf(" %s ", dot + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (strcasestr(kinds[i][1], ending))
            return kinds[i][0];
    }
    return NULL;
}

bool tree_check_path(const char *path, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", LIMIT_SHOW_PATH_PARTS + 1);
    if (!*path || !g_utf8_validate(path, -1, NULL))
        return refuse(error, REFUSAL_INVALID, "A file needs a name, in UTF-8.");
    if (strlen(path) > LIMIT_SHOW_PATH_BYTES || g_strv_length(parts) > LIMIT_SHOW_PATH_PARTS)
        return refuse(error, REFUSAL_INVALID,
                      "A file's name is past the limit of %d bytes or %d folders. Shorten it.",
                      LIMIT_SHOW_PATH_BYTES, LIMIT_SHOW_PATH_PARTS - 1);
    for (char **part = parts; *part; part++) {
        if (!**part || **part == '.' || g_regex_match_simple("[\\\\[:cntrl:]]", *part, 0, 0))
            return refuse(error, REFUSAL_INVALID,
                          "\"%s\" is not a name inside the show's folder. No part of it may be "
                          "empty, start with a dot or hold a \\.",
                          path);
    }
    if (g_str_has_prefix(path, TEMPLATES_LINK "/"))
        return refuse(error, REFUSAL_INVALID,
                      "The folder \"" TEMPLATES_LINK "\" is Diorama's own. Use another name.");
    return tree_path_kind(path) ||
           refuse(error, REFUSAL_INVALID,
                  "A show cannot use \"%s\". It takes pictures, fonts, sounds, video, maps, and "
                  "tables saved as CSV.",
                  path);
}

char *tree_rename_main(const char *path, const char *from, const char *to)
{
    const char *const rest = g_str_has_prefix(path, from) ? path + strlen(from) : NULL;
    return rest && (!*rest || g_str_has_prefix(rest, ".d/")) ? g_strconcat(to, rest, NULL) : NULL;
}
