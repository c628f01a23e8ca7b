#include "display/nodes.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>

#include "base/error.h"

GStrv nodes_find(const char *root, const char *pattern)
{
    g_autofree char *whole = g_build_filename(root, pattern, NULL);
    glob_t found = {0};
    GStrv paths = glob(whole, 0, NULL, &found) == 0 ? g_strdupv(found.gl_pathv) : g_new0(char *, 1);
    globfree(&found);
    return paths;
}

int nodes_open(const char *path, GError **error)
{
    const int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0) {
        const int cause = errno;
        error_set(error, "cannot open %s: %s%s", path, g_strerror(cause),
                  cause == EACCES ? " (is this user in the group video?)" : "");
    }
    return fd;
}
