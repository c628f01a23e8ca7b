#include "base/file.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/error.h"

static bool check_readable(const char *path, size_t max_bytes, GError **error)
{
    struct stat status;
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
