#include "editor/owner.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

bool owner_become(const char *folder, GError **error)
{
    struct stat status;
    if (stat(folder, &status) < 0)
        return error_set(error, "%s: %s; give the --state that the console runs with", folder,
                         g_strerror(errno));
    if (geteuid() != 0 || status.st_uid == 0)
        return true;
    const struct passwd *owner = getpwuid(status.st_uid);
    return ((owner ? initgroups(owner->pw_name, status.st_gid) : setgroups(0, NULL)) == 0 &&
            setgid(status.st_gid) == 0 && setuid(status.st_uid) == 0) ||
           error_set(error, "%s: cannot act as its owner: %s", folder, g_strerror(errno));
}
