#include "base/file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/fence.h"
#include "base/random.h"

static bool check_readable(const char *path, size_t max_bytes, GError **error)
{
    struct stat status;
    if (!fence_allows(path))
        return error_set(error, "%s: " FENCE_REASON, path);
    if (stat(path, &status) < 0)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s: is %s, not a file", path,
                         S_ISDIR(status.st_mode) ? "a folder" : "a device or a pipe");
    if ((guint64)status.st_size > max_bytes)
        return error_set(error, "%s: is larger than the limit of %g MB", path,
                         (double)max_bytes / (1 << 20));
    return true;
}

GBytes *file_read(const char *path, size_t max_bytes, GError **error)
{
    char *data;
    gsize size;
    if (!check_readable(path, max_bytes, error))
        return NULL;
    if (!g_file_get_contents(path, &data, &size, NULL)) {
        error_set(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    return g_bytes_new_take(data, size);
}

GBytes *file_map(const char *path, size_t max_bytes, GError **error)
{
    if (!check_readable(path, max_bytes, error))
        return NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file)
        error_set(error, "%s: %s", path, g_strerror(errno));
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

uint64_t file_version(const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return 0;
    /* Copying can keep a file's time of modification, but never its time of change. */
    const uint64_t facts[] = {status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                              status.st_ctim.tv_nsec};
    uint64_t version = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        version = random_next(&(Random){version ^ facts[i]});
    return version | 1;
}

/* In a build folder it lies beside the running program. The tests say where that is. */
char *file_find_program(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ?: PKGLIBEXECDIR "/");
    g_autofree char *beside =
        g_build_filename(g_getenv("DIORAMA_HELPER_DIR") ?: folder, name, NULL);
    return access(beside, X_OK) == 0 ? g_steal_pointer(&beside)
                                     : g_build_filename(PKGLIBEXECDIR, name, NULL);
}

/* A build tree has a link beside the program, and a staged or moved install keeps its layout. */
char *file_find_data(const char *name)
{
    static const char *const places[] = {".", "../share/" PACKAGE, "../../share/" PACKAGE};
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = program ? g_path_get_dirname(program) : NULL;
    for (size_t i = 0; folder && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(folder, places[i], name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            return g_canonicalize_filename(path, NULL);
    }
    return g_build_filename(PKGDATADIR, name, NULL);
}
