#include "daemon/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "daemon/request.h"

#define SOCKET_MODE 0660
#define FOLDER_MODE 0750
#define BACKLOG 128
#define LOCK_TRIES 100
#define LOCK_RETRY_USEC 2000

struct Listener {
    char *path;
    int fd;
    struct stat file;
};

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

/* Only a refusal proves that nobody listens: a frozen daemon or another user's still counts. */
static bool is_abandoned(const struct sockaddr_un *address)
{
    const int fd = new_socket();
    const bool refused =
        connect(fd, (const struct sockaddr *)address, sizeof *address) < 0 && errno == ECONNREFUSED;
    close(fd);
    return refused;
}

static bool claim(Listener *listener, bool *taken, GError **error)
{
    const char *path = listener->path;
    struct sockaddr_un address;
    struct stat old;
    if (!socket_address(path, &address, error))
        return false;
    if (lstat(path, &old) == 0) {
        if (!S_ISSOCK(old.st_mode))
            return error_set(error, "%s: exists, and is not a socket", path);
        *taken = !is_abandoned(&address);
        if (*taken)
            return error_set(error,
                             "%s: Diorama is already running there; stop it first, or give "
                             "this one another --socket",
                             path);
        unlink(path);
    }
    /* Nobody can connect before listen, so the mode is right in time whatever the umask. */
    listener->fd = new_socket();
    if (listener->fd < 0 || bind(listener->fd, (struct sockaddr *)&address, sizeof address) < 0 ||
        lstat(path, &listener->file) < 0 || chmod(path, SOCKET_MODE) < 0 ||
        listen(listener->fd, BACKLOG) < 0)
        return error_set(error, "%s: cannot make the control socket: %s", path, g_strerror(errno));
    return true;
}

/* Two daemons that start together take turns. Others lock folders too, so the wait is short. */
static int lock_folder(const char *folder)
{
    const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int i = 0; fd >= 0 && i < LOCK_TRIES && flock(fd, LOCK_EX | LOCK_NB) < 0; i++)
        g_usleep(LOCK_RETRY_USEC);
    return fd;
}

Listener *listener_new(const char *path, bool *taken, GError **error)
{
    Listener *listener = g_new(Listener, 1);
    *listener = (Listener){.path = g_strdup(path), .fd = -1};
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, FOLDER_MODE);

    const int lock = lock_folder(folder);
    const bool claimed = claim(listener, taken, error);
    if (lock >= 0)
        close(lock);
    if (!claimed)
        g_clear_pointer(&listener, listener_free);
    return listener;
}

void listener_free(Listener *listener)
{
    if (!listener)
        return;
    struct stat now;
    if (lstat(listener->path, &now) == 0 && now.st_dev == listener->file.st_dev &&
        now.st_ino == listener->file.st_ino)
        unlink(listener->path);
    if (listener->fd >= 0)
        close(listener->fd);
    g_free(listener->path);
    g_free(listener);
}

int listener_fd(const Listener *listener)
{
    return listener->fd;
}
