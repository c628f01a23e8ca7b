#include "show/paths.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/fence.h"
#include "base/file_name.h"
#include "base/strings.h"

#define WILDCARDS "*?["
/* Folders that one pattern may open, as links can lead round in circles. */
#define MAX_PATTERN_FOLDERS 1024

const char *paths_note(Loader *loader, const char *path)
{
    const char *kept = loader_name(loader, path);
    g_hash_table_add(loader->files, (char *)kept);
    return kept;
}

static char *base_folder(Origin origin, const char *written)
{
    return g_path_is_absolute(written) ? g_strdup("/") : g_path_get_dirname(origin.file);
}

static char *join(const char *folder, const char *name)
{
    return strcmp(folder, ".") == 0 ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

char *paths_resolve(Origin origin, const char *written)
{
    g_autofree char *folder = base_folder(origin, written);
    g_autofree char *path = join(folder, written);
    return fence_allows(path) ? file_name_find(path) : g_steal_pointer(&path);
}

static char *resolve(const Node *node)
{
    return paths_resolve(node->origin, node->string);
}

static int compare_naturally(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

const GPtrArray *paths_list(Loader *loader, const char *folder)
{
    GPtrArray *names = g_hash_table_lookup(loader->listings, folder);
    if (names)
        return names;
    names = arena_new_list(loader->scratch);
    g_autoptr(GDir) dir = fence_allows(folder) ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        g_ptr_array_add(names, (char *)arena_intern(loader->scratch, name));
    g_ptr_array_sort(names, string_compare);
    g_hash_table_insert(loader->listings, (char *)arena_intern(loader->scratch, folder), names);
    return names;
}

static bool refuse_forbidden(Loader *loader, const Node *node, const char *path)
{
    return loader_fail(loader, node->origin,
                       "%s: Permission denied; make it and its folders readable by everyone, and "
                       "keep it out of /home, which the service cannot see",
                       path);
}

static void refuse_missing(Loader *loader, const Node *node, const char *path, const char *reason)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    const GPtrArray *names = paths_list(loader, folder);
    Nearest nearest = {.typed = name};
    for (guint i = 0; loader_wants_choices(loader) && i < names->len; i++)
        nearest_offer(&nearest, names->pdata[i]);
    if (strpbrk(node->string, "\\\n\r\t\f"))
        loader_fail(loader, node->origin, "%s: %s; write / between folders, not \\", path, reason);
    else if (nearest.best && nearest.best_distance <= 3 && strcmp(nearest.best, name) != 0)
        loader_fail(loader, node->origin, "%s: %s; did you mean \"%s\"?", path, reason,
                    nearest.best);
    else
        loader_fail(loader, node->origin,
                    "%s: %s; a path starts from the folder of the file that "
                    "names it",
                    path, reason);
}

const char *paths_find(Loader *loader, const Node *node)
{
    if (!node->string || !*node->string) {
        loader_expected(loader, node, "a file's path in quotes");
        return NULL;
    }
    g_autofree char *path = resolve(node);
    if (!fence_allows(path)) {
        loader_fail(loader, node->origin, "%s: " FENCE_REASON, path);
        return NULL;
    }
    if (access(path, R_OK) == 0)
        return paths_note(loader, path);
    if (errno == EACCES)
        refuse_forbidden(loader, node, path);
    else
        refuse_missing(loader, node, path, g_strerror(errno));
    return NULL;
}

static guint first_with_prefix(const GPtrArray *names, const char *prefix, size_t length)
{
    guint low = 0, high = names->len;
    while (low < high) {
        const guint middle = low + (high - low) / 2;
        if (strncmp(names->pdata[middle], prefix, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_matches(Loader *loader, const char *folder, const char *pattern, GPtrArray *matches)
{
    if (!strpbrk(pattern, WILDCARDS)) {
        g_autofree char *written = join(folder, pattern);
        char *path = file_name_find(written);
        if (access(path, F_OK) == 0)
            g_ptr_array_add(matches, path);
        else
            g_free(path);
        return;
    }
    const GPtrArray *names = paths_list(loader, folder);
    if (names->len > 0)
        paths_note(loader, folder);
    /* What every spelling of a match starts with: no extension, and no letter with an accent. */
    size_t fixed = 0;
    while (!strchr(WILDCARDS ".", pattern[fixed]) &&
           !((pattern[fixed] | pattern[fixed + 1]) & 0x80))
        fixed++;
    for (guint i = first_with_prefix(names, pattern, fixed);
         i < names->len && strncmp(names->pdata[i], pattern, fixed) == 0; i++) {
        g_autofree char *path =
            file_name_matches(pattern, names->pdata[i]) ? join(folder, names->pdata[i]) : NULL;
        /* A link that leads nowhere is no match: publishing leaves one if the power is cut. */
        if (path && (access(path, F_OK) == 0 || errno != ENOENT))
            g_ptr_array_add(matches, g_steal_pointer(&path));
    }
}

bool paths_expand(Loader *loader, const Node *node, GPtrArray *paths)
{
    g_autofree char *literal = node->string ? resolve(node) : NULL;
    if (!literal || !strpbrk(node->string, WILDCARDS) || !fence_allows(literal) ||
        access(literal, F_OK) == 0) {
        const char *path = paths_find(loader, node);
        g_ptr_array_add(paths, (char *)path);
        return path != NULL;
    }

    g_auto(GStrv) parts = g_strsplit(node->string, "/", -1);
    g_autoptr(GPtrArray) matches = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(matches, base_folder(node->origin, node->string));
    guint folder_count = 0;
    for (char **part = parts; *part; part++) {
        g_autoptr(GPtrArray) folders = matches;
        matches = g_ptr_array_new_with_free_func(g_free);
        folder_count += folders->len;
        if (folder_count > MAX_PATTERN_FOLDERS)
            return loader_fail(loader, node->origin, "%s looks in more than %d folders; narrow it",
                               literal, MAX_PATTERN_FOLDERS);
        for (guint i = 0; i < folders->len; i++)
            add_matches(loader, folders->pdata[i], *part, matches);
        for (guint i = 0; matches->len == 0 && i < folders->len; i++) {
            if (g_file_test(folders->pdata[i], G_FILE_TEST_IS_DIR) &&
                access(folders->pdata[i], R_OK | X_OK) < 0)
                return refuse_forbidden(loader, node, folders->pdata[i]);
        }
    }
    if (matches->len == 0)
        return loader_fail(loader, node->origin,
                           "no file matches %s; a path starts from the folder of the file that "
                           "names it, and letter case counts before the extension",
                           literal);
    g_ptr_array_sort(matches, compare_naturally);
    for (guint i = 0; i < matches->len; i++)
        g_ptr_array_add(paths, (char *)paths_note(loader, matches->pdata[i]));
    return true;
}

bool paths_is_meant(const Node *node)
{
    g_autofree char *path = resolve(node);
    return strpbrk(node->string, "./\\" WILDCARDS) || g_file_test(path, G_FILE_TEST_IS_REGULAR);
}
