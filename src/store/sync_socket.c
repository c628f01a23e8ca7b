#include "store/sync_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"

#define MAX_MESSAGE_BYTES (64 << 20)

/* By way of a descriptor, as a folder's path may be too long for an address. */
static int open_socket(const char *folder, bool listening)
{
    const int folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder_fd < 0)
        return -1;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" SYNC_SOCKET_NAME,
               folder_fd);
    if (listening)
        unlink(address.sun_path);
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    const struct sockaddr *place = (const struct sockaddr *)&address;
    const bool opened =
        fd >= 0 && (listening ? bind(fd, place, sizeof address) == 0 && listen(fd, SOMAXCONN) == 0
                              : connect(fd, place, sizeof address) == 0);
    const int cause = errno;
    close(folder_fd);
    if (!opened && fd >= 0)
        close(fd);
    errno = cause;
    return opened ? fd : -1;
}

int sync_socket_listen(const char *folder)
{
    return open_socket(folder, true);
}

/* Whether a transfer that has just failed is worth trying again. */
static bool wait_for(int fd, short events, int64_t deadline_usec)
{
    if (errno != EAGAIN)
        return false;
    const int64_t left_usec = deadline_usec - g_get_monotonic_time();
    errno = ETIMEDOUT;
    return left_usec > 0 &&
           poll(&(struct pollfd){fd, events, 0}, 1, (int)(left_usec / USEC_PER_MSEC) + 1) != 0;
}

int sync_socket_write(int fd, json_object *message, int64_t deadline_usec)
{
    size_t left;
    const char *text = json_object_to_json_string_length(message, JSON_C_TO_STRING_PLAIN, &left);
    while (left) {
        const ssize_t sent = send(fd, text, left, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent < 0 && !wait_for(fd, POLLOUT, deadline_usec))
            return -1;
        text += MAX(sent, 0);
        left -= MAX(sent, 0);
    }
    return shutdown(fd, SHUT_WR);
}

json_object *sync_socket_read(int fd, int64_t deadline_usec)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char chunk[16384];
    for (ssize_t count;
         text->len < MAX_MESSAGE_BYTES && (count = recv(fd, chunk, sizeof chunk, MSG_DONTWAIT));) {
        if (count < 0 && !wait_for(fd, POLLIN, deadline_usec))
            return NULL;
        g_string_append_len(text, chunk, MAX(count, 0));
    }
    g_autoptr(json_object) message = json_tokener_parse(text->str);
    errno = EBADMSG;
    return json_object_is_type(message, json_type_object) ? g_steal_pointer(&message) : NULL;
}

json_object *sync_question(const char *what)
{
    json_object *question = json_object_new_object();
    json_add_text(question, "do", what);
    return question;
}

json_object *sync_socket_ask(const char *folder, json_object *question, int64_t deadline_usec,
                             GError **error)
{
    g_autoptr(json_object) sent = question;
    json_add_integer(sent, "deadline", deadline_usec);
    const int fd = open_socket(folder, false);
    if (fd < 0) {
        const bool absent = errno == ENOENT || errno == ECONNREFUSED;
        g_set_error(
            error, SYNC_NOT_RUNNING, 0, "the service diorama-sync %s%s",
            absent ? "is not running" : "cannot be reached: ", absent ? "" : g_strerror(errno));
        return NULL;
    }
    g_autoptr(json_object) answer = sync_socket_write(fd, sent, deadline_usec) == 0
                                        ? sync_socket_read(fd, deadline_usec)
                                        : NULL;
    close(fd);
    if (!answer)
        error_set(error, "the server does not answer");
    else if (*json_text_of(answer, "error"))
        error_set(error, "%s", json_text_of(answer, "error"));
    else
        return g_steal_pointer(&answer);
    return NULL;
}
