#include "editor/swap.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "editor/disk.h"

#define WORK ".publishing"
#define CURRENT WORK "/current"

typedef struct {
    const char *folder;
    char *old, *new;
    GHashTable *names; /* the set of top-level names that change */
    mode_t mode;       /* the folder's, which all that is new takes after */
} Swap;

static bool is_there(const char *path)
{
    return lstat(path, &(struct stat){0}) == 0;
}

static bool flush(const char *folder, GError **error)
{
    const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool flushed = (fd >= 0 && syncfs(fd) == 0) || disk_fail(folder, error);
    if (fd >= 0)
        close(fd);
    return flushed;
}

static bool make_link(const char *folder, const char *name, const char *target, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return symlink(target, path) == 0 || disk_fail(path, error);
}

static bool make_stand_in(const char *folder, const char *name, GError **error)
{
    g_autofree char *target = g_build_filename(CURRENT, name, NULL);
    return make_link(folder, name, target, error);
}

static bool make_folder(const Swap *swap, const char *path, GError **error)
{
    return (mkdir(path, swap->mode) == 0 && chmod(path, swap->mode) == 0) || disk_fail(path, error);
}

static bool exchange(const char *folder, const char *side, const char *name, GError **error)
{
    g_autofree char *outer = g_build_filename(folder, name, NULL);
    g_autofree char *inner = g_build_filename(side, name, NULL);
    return renameat2(AT_FDCWD, outer, AT_FDCWD, inner, RENAME_EXCHANGE) == 0 ||
           disk_fail(outer, error);
}

static GStrv list_names(const char *folder, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (!g_str_equal(name, WORK))
            g_strv_builder_add(names, name);
    }
    return dir ? g_strv_builder_end(names) : NULL;
}

bool swap_settle(const char *folder, GError **error)
{
    g_autofree char *work = g_build_filename(folder, WORK, NULL);
    g_autofree char *current = g_build_filename(folder, CURRENT, NULL);
    if (!is_there(work))
        return true;
    g_auto(GStrv) names = list_names(folder, error);
    for (char **name = names; name && *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_autofree char *real = g_build_filename(current, *name, NULL);
        g_autofree char *stand_in = g_build_filename(CURRENT, *name, NULL);
        g_autofree char *target = g_file_read_link(path, NULL);
        if (g_strcmp0(target, stand_in) == 0 &&
            !(is_there(real) ? exchange(folder, current, *name, error)
                             : unlink(path) == 0 || disk_fail(path, error)))
            return false;
    }
    if (!names || !flush(folder, error))
        return false;
    disk_remove(work);
    return true;
}

/* Files are shared with the original where the kernel allows it. */
static bool clone_entry(const Swap *swap, const char *from, const char *to, GError **error)
{
    struct stat status;
    if (lstat(from, &status) < 0)
        return errno == ENOENT || disk_fail(from, error);
    if (S_ISLNK(status.st_mode)) {
        g_autofree char *target = g_file_read_link(from, error);
        return target && (symlink(target, to) == 0 || disk_fail(to, error));
    }
    if (!S_ISDIR(status.st_mode))
        return link(from, to) == 0 || disk_copy(from, to, status.st_mode & 0777, error);
    if (access(from, W_OK) < 0)
        return disk_fail(from, error);
    g_auto(GStrv) names = list_names(from, error);
    if (!names || !make_folder(swap, to, error))
        return false;
    for (char **name = names; *name; name++) {
        g_autofree char *inner_from = g_build_filename(from, *name, NULL);
        g_autofree char *inner_to = g_build_filename(to, *name, NULL);
        if (!clone_entry(swap, inner_from, inner_to, error))
            return false;
    }
    return true;
}

/* A link among them is never written through. */
static bool make_parents(const Swap *swap, const char *path, GError **error)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *parent = g_strdup_printf("%s/%.*s", swap->new, (int)(slash - path), path);
        struct stat status;
        if (lstat(parent, &status) < 0) {
            if (!make_folder(swap, parent, error))
                return false;
        } else if (!S_ISDIR(status.st_mode)) {
            return refuse(error, REFUSAL_INVALID,
                          "On the kiosk, %.*s is a link or a file, so %s cannot be changed from "
                          "here. Use a folder of another name.",
                          (int)(slash - path), path, path);
        }
    }
    return true;
}

static bool stage_change(const Swap *swap, const char *path, const char *source, GError **error)
{
    g_autofree char *staged = g_build_filename(swap->new, path, NULL);
    if (!make_parents(swap, path, error))
        return false;
    unlink(staged);
    if (source)
        return disk_copy(source, staged, swap->mode & 0666, error);
    disk_prune(swap->new, staged);
    return true;
}

static bool make_side(const Swap *swap, const char *side, GError **error)
{
    g_autofree char *inner = g_build_filename(side, WORK, NULL);
    return make_folder(swap, side, error) && make_folder(swap, inner, error) &&
           make_link(side, CURRENT, "../../..", error);
}

static bool stage(const Swap *swap, GHashTable *changes, GError **error)
{
    g_autofree char *work = g_build_filename(swap->folder, WORK, NULL);
    g_auto(GStrv) names = list_names(swap->folder, error);
    if (!names || !make_folder(swap, work, error) || !make_side(swap, swap->old, error) ||
        !make_side(swap, swap->new, error))
        return false;
    for (char **name = names; *name; name++) {
        g_autofree char *from = g_build_filename(swap->folder, *name, NULL);
        g_autofree char *to = g_build_filename(swap->new, *name, NULL);
        if (!make_stand_in(swap->old, *name, error) ||
            !(g_hash_table_contains(swap->names, *name) ? clone_entry(swap, from, to, error)
                                                        : make_stand_in(swap->new, *name, error)))
            return false;
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, changes);
    for (void *path, *source; g_hash_table_iter_next(&each, &path, &source);) {
        if (!stage_change(swap, path, source, error))
            return false;
    }
    return make_link(swap->folder, CURRENT, "old", error);
}

static bool divert(const Swap *swap, GError **error)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, swap->names);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);) {
        g_autofree char *old = g_build_filename(swap->old, name, NULL);
        if (!(is_there(old) ? exchange(swap->folder, swap->old, name, error)
                            : make_stand_in(swap->folder, name, error)))
            return false;
    }
    return true;
}

static bool flip(const Swap *swap, GError **error)
{
    g_autofree char *next = g_build_filename(swap->folder, WORK, "next", NULL);
    g_autofree char *current = g_build_filename(swap->folder, CURRENT, NULL);
    return (symlink("new", next) == 0 && rename(next, current) == 0) || disk_fail(current, error);
}

bool swap_files(const char *folder, GHashTable *changes, SwapGuard *guard, void *data,
                GError **error)
{
    struct stat status;
    if (stat(folder, &status) < 0)
        return disk_fail(folder, error);
    g_autofree char *old = g_build_filename(folder, WORK, "old", NULL);
    g_autofree char *new = g_build_filename(folder, WORK, "new", NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, changes);
    for (void *path; g_hash_table_iter_next(&each, &path, NULL);)
        g_hash_table_add(names, g_strndup(path, strcspn(path, "/")));

    const Swap swap = {folder, old, new, names, status.st_mode & 0777};
    if (!swap_settle(folder, error))
        return false;
    const bool swapped = stage(&swap, changes, error) && flush(folder, error) &&
                         divert(&swap, error) && flush(folder, error) && guard(data, error) &&
                         flip(&swap, error);
    /* If either fails the folder still reads right, and the next swap tidies it. */
    if (flush(folder, NULL))
        swap_settle(folder, NULL);
    return swapped;
}
