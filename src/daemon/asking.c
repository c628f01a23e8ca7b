#include "daemon/asking.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "base/error.h"
#include "daemon/request.h"

#define SEND_SECONDS 30

static bool fail_to_connect(const char *path, GError **error)
{
    if (errno == ENOENT || errno == ECONNREFUSED)
        return error_set(error, "%s: Diorama is not running there; start it, or give its --socket",
                         path);
    if (errno == EACCES)
        return error_set(error, "%s: permission denied; use sudo, or join the service's group",
                         path);
    return error_set(error, "%s: %s", path, g_strerror(errno));
}

static bool send_line(int fd, const char *request, int file_fd)
{
    g_autofree char *line = g_strconcat(request, "\n", NULL);
    FileMessage file = {.header = {.cmsg_len = CMSG_LEN(sizeof file_fd),
                                   .cmsg_level = SOL_SOCKET,
                                   .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&file.header), &file_fd, sizeof file_fd);
    const struct msghdr message = {.msg_iov = &(struct iovec){line, strlen(line)},
                                   .msg_iovlen = 1,
                                   .msg_control = &file,
                                   .msg_controllen = file_fd >= 0 ? sizeof file : 0};
    return sendmsg(fd, &message, MSG_NOSIGNAL) >= 0;
}

FILE *asking_send(const char *path, const char *request, int file_fd, int seconds, GError **error)
{
    struct sockaddr_un address;
    if (!socket_address(path, &address, error))
        return NULL;
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    g_autoptr(FILE) stream = fdopen(fd, "r");
    const struct timeval to_send = {.tv_sec = SEND_SECONDS}, to_read = {.tv_sec = seconds};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &to_send, sizeof to_send);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &to_read, sizeof to_read);
    if (!stream || connect(fd, (struct sockaddr *)&address, sizeof address) < 0 ||
        !send_line(fd, request, file_fd)) {
        fail_to_connect(path, error);
        return NULL;
    }
    return g_steal_pointer(&stream);
}

char *asking_read_line(FILE *stream)
{
    g_autofree char *line = NULL;
    size_t capacity = 0;
    const ssize_t length = getline(&line, &capacity, stream);
    return length > 0 && line[length - 1] == '\n' ? g_steal_pointer(&line) : NULL;
}

json_object *asking_read_answer(FILE *stream)
{
    g_autofree char *line = asking_read_line(stream);
    return line ? json_tokener_parse(line) : NULL;
}
