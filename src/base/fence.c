#include "base/fence.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#define VARIABLE "DIORAMA_FENCE"
/* No path can spell it, so none that climbs out of it comes back in. */
#define NOWHERE "/\1"

void fence_raise(const char *borrowed)
{
    g_setenv(VARIABLE, borrowed, true);
}

bool path_is_within(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 &&
           (length == 1 || !path[length] || path[length] == '/');
}

/* What is missing is judged by the folder that it would be in. */
static bool leads_into(const char *path, const char *folder)
{
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *rest = g_strndup(path, PATH_MAX);
    char real[PATH_MAX];
    while (!realpath(rest, real)) {
        char *const parent = g_path_get_dirname(rest);
        const bool is_top = g_str_equal(parent, rest);
        g_free(rest);
        rest = parent;
        if (is_top)
            return false;
    }
    return real_folder && path_is_within(real, real_folder);
}

bool fence_allows(const char *path)
{
    const char *const borrowed = g_getenv(VARIABLE);
    if (!borrowed)
        return true;
    /* Once published the folder has another name, so a path may not leave it even to come back. */
    g_autofree char *plain = g_canonicalize_filename(path, NOWHERE);
    return (g_path_is_absolute(path) || path_is_within(plain, NOWHERE)) &&
           (leads_into(path, ".") || leads_into(path, borrowed));
}
