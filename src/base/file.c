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

/* A build tree has things beside the program, and a staged or moved install keeps its layout. */
static char *find_near_program(const char *const *places, const char *name, const char *installed)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = program ? g_path_get_dirname(program) : NULL;
    for (; folder && *places; places++) {
        g_autofree char *path = g_build_filename(folder, *places, name, NULL);
        if (access(path, X_OK) == 0)
            return g_canonicalize_filename(path, NULL);
    }
    return g_build_filename(installed, name, NULL);
}

char *file_find_program(const char *name)
{
    /* A test program lies elsewhere, and says where the build is. */
    const char *const told = g_getenv("DIORAMA_HELPER_DIR");
    if (told)
        return g_build_filename(told, name, NULL);
    return find_near_program((const char *[]){".", "../libexec/" PACKAGE, NULL}, name,
                             PKGLIBEXECDIR);
}

char *file_find_data(const char *name)
{
    return find_near_program(
        (const char *[]){".", "../share/" PACKAGE, "../../share/" PACKAGE, NULL}, name, PKGDATADIR);
}
