#include "editor/folder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/fence.h"
#include "base/file.h"
#include "editor/disk.h"
#include "editor/swap.h"

#define LARGE_FILE_BYTES (4 << 20)
/* Links can lead round in circles. */
#define MAX_ENTRIES (10 * LIMIT_SHOW_FILES)

bool show_folder_init(ShowFolder *folder, const char *config, const char *blobs, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(config);
    *folder = (ShowFolder){NULL, g_path_get_basename(config), blobs, tree_new()};
    folder->path = realpath(parent, NULL);
    return folder->path || disk_fail(parent, error);
}

void show_folder_finish(ShowFolder *folder)
{
    free(folder->path);
    g_free(folder->main_name);
    g_clear_pointer(&folder->ids, g_hash_table_unref);
    *folder = (ShowFolder){0};
}

typedef struct {
    ShowFolder *folder;
    Tree *tree, *ids;
    int64_t bytes;
} Reading;

/* Publishing links to a file, which changes its version. A large one is not worth reading again. */
static char *stamp_file(const char *path, const struct stat *status)
{
    if (status->st_size < LARGE_FILE_BYTES)
        return g_strdup_printf("%" PRIx64, file_version(path));
    return g_strdup_printf("%jx-%jx-%jx.%lx", (uintmax_t)status->st_ino, (uintmax_t)status->st_size,
                           (uintmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

static bool read_file(void *data, const char *name, const char *real, const struct stat *status,
                      GError **error)
{
    Reading *const reading = data;
    const ShowFolder *const folder = reading->folder;
    g_autofree char *renamed = tree_rename_main(name, folder->main_name, SHOW_FILE);
    g_autofree char *namesake = renamed ? NULL : tree_rename_main(name, SHOW_FILE, SHOW_FILE);
    const char *const path = renamed ?: name;
    if (namesake || !tree_check_path(path, NULL))
        return true;
    reading->bytes += status->st_size;
    if (!blobs_check_totals((int)g_hash_table_size(reading->tree) + 1, reading->bytes, error))
        return false;
    g_autofree char *stamp = stamp_file(real, status);
    const char *const known = tree_get(folder->ids, stamp);
    g_autofree char *id = known && blobs_size(folder->blobs, known) >= 0
                              ? g_strdup(known)
                              : blobs_add_file(folder->blobs, real, error);
    tree_set(reading->tree, path, id);
    /* A second write within one tick of the file system's clock would leave the stamp the same. */
    if (llabs(status->st_mtim.tv_sec - g_get_real_time() / G_USEC_PER_SEC) > 1)
        tree_set(reading->ids, stamp, id);
    return id != NULL;
}

typedef struct {
    const ShowFolder *folder;
    FileVisitor *visit;
    void *data;
    int entries;
} Walk;

static bool walk_below(Walk *walk, const char *prefix, int depth, GError **error)
{
    const ShowFolder *const folder = walk->folder;
    g_autofree char *path = g_build_filename(folder->path, prefix, NULL);
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    for (const char *entry; dir && (entry = g_dir_read_name(dir));) {
        g_autofree char *name = g_strconcat(prefix, entry, NULL);
        g_autofree char *inner = g_strconcat(name, "/", NULL);
        g_autofree char *written = g_build_filename(path, entry, NULL);
        char real[PATH_MAX];
        struct stat status;
        if (!blobs_check_totals(++walk->entries > MAX_ENTRIES ? G_MAXINT : 0, 0, error))
            return false;
        if (*entry == '.' || !realpath(written, real) || stat(real, &status) < 0 ||
            !path_is_within(real, folder->path) || path_is_within(folder->blobs, real))
            continue;
        if (S_ISREG(status.st_mode) && !walk->visit(walk->data, name, real, &status, error))
            return false;
        if (S_ISDIR(status.st_mode) && depth < LIMIT_SHOW_PATH_PARTS &&
            !path_is_within(path, real) && !walk_below(walk, inner, depth + 1, error))
            return false;
    }
    return true;
}

bool show_folder_walk(const ShowFolder *folder, FileVisitor *visit, void *data, GError **error)
{
    return walk_below(&(Walk){folder, visit, data, 0}, "", 1, error);
}

Tree *show_folder_read(ShowFolder *folder, GError **error)
{
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(Tree) ids = tree_new();
    if (!show_folder_walk(folder, read_file, &(Reading){folder, tree, ids, 0}, error))
        return NULL;
    g_hash_table_unref(folder->ids);
    folder->ids = g_steal_pointer(&ids);
    return g_steal_pointer(&tree);
}

typedef struct {
    ShowFolder *folder;
    Tree *tree;
} Expected;

static bool is_as_expected(void *data, GError **error)
{
    const Expected *const expected = data;
    g_autoptr(Tree) found = show_folder_read(expected->folder, error);
    g_auto(GStrv) changed = found ? tree_differences(found, expected->tree) : NULL;
    return changed &&
           (!*changed || refuse(error, REFUSAL_STALE,
                                "%s was changed on the kiosk just now. Try again.", *changed));
}

bool show_folder_write(ShowFolder *folder, Tree *old, Tree *new, GError **error)
{
    g_autoptr(GHashTable) changes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) paths = tree_differences(old, new);
    int64_t bytes = 0;
    for (char **path = paths; *path; path++) {
        const char *const id = tree_get(new, *path);
        g_autofree char *top =
            g_strdup_printf("%s/%.*s", folder->path, (int)strcspn(*path, "/"), *path);
        if (path_is_within(folder->blobs, top))
            return refuse(error, REFUSAL_INVALID,
                          "%s would be in the console's own folder. Use another name.", *path);
        bytes += id ? blobs_size(folder->blobs, id) : 0;
        g_hash_table_insert(
            changes, tree_rename_main(*path, SHOW_FILE, folder->main_name) ?: g_strdup(*path),
            id ? blobs_path(folder->blobs, id) : NULL);
    }
    return !*paths ||
           (disk_check_room(folder->path, bytes, error) &&
            swap_files(folder->path, changes, is_as_expected, &(Expected){folder, old}, error));
}
