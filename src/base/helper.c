#include "base/helper.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/helper_wire.h"

/* A death may be none of the request's doing, but three in a row are. */
#define ATTEMPTS 3

struct Helper {
    const char *program;
    pid_t pid; /* 0 while there is no process */
    int fd;
    int shared_fd; /* or -1 */
    int seconds;   /* the socket's timeout */
};

Helper *helper_new(const char *program)
{
    Helper *const helper = g_new(Helper, 1);
    *helper = (Helper){.program = program, .fd = -1, .shared_fd = -1};
    return helper;
}

static void stop(Helper *helper)
{
    if (!helper->pid)
        return;
    kill(helper->pid, SIGKILL);
    close(helper->fd);
    TEMP_FAILURE_RETRY(waitpid(helper->pid, NULL, 0));
    *helper = (Helper){.program = helper->program, .fd = -1, .shared_fd = helper->shared_fd};
}

void helper_free(Helper *helper)
{
    if (!helper)
        return;
    stop(helper);
    if (helper->shared_fd >= 0)
        close(helper->shared_fd);
    g_free(helper);
}

void helper_share_file(Helper *helper, int fd)
{
    helper->shared_fd = fd;
}

void helper_share_priority(const Helper *helper)
{
    const int own = getpriority(PRIO_PROCESS, 0);
    if (helper->pid && own > getpriority(PRIO_PROCESS, helper->pid))
        setpriority(PRIO_PROCESS, helper->pid, own);
}

/* Returns an errno. */
static int spawn(char *path, int fd, int shared_fd, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fd, STDIN_FILENO);
    /* What a library prints must not land in a dump. */
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (shared_fd >= 0)
        posix_spawn_file_actions_adddup2(&actions, shared_fd, HELPER_SHARED_FD);
    posix_spawn_file_actions_addclosefrom_np(&actions, HELPER_SHARED_FD + (shared_fd >= 0));
    const int result = posix_spawn(pid, path, &actions, NULL, (char *[]){path, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    return result;
}

static bool start(Helper *helper, GError **error)
{
    g_autofree char *path = file_find_program(helper->program);
    int ends[2];
    int result = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? errno : 0;
    if (result == 0) {
        result = spawn(path, ends[1], helper->shared_fd, &helper->pid);
        close(ends[1]);
        if (result == 0) {
            helper->fd = ends[0];
            return true;
        }
        close(ends[0]);
    }
    helper->pid = 0;
    g_set_error(error, HELPER_LOST, 0, "cannot start %s: %s", path, g_strerror(result));
    return false;
}

static void set_timeout(Helper *helper, int seconds)
{
    if (seconds == helper->seconds)
        return;
    const struct timeval timeout = {.tv_sec = seconds};
    setsockopt(helper->fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(helper->fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    helper->seconds = seconds;
}

static bool unwrap(const WireHeader *header, HelperReply *message, const char *type,
                   HelperReply *reply, GError **error)
{
    const bool refused = g_str_equal(header->name, WIRE_REFUSAL);
    if (!g_str_equal(header->type, refused ? "ay" : type))
        return error_set(error, "the helper is from another version of Diorama; restart it");
    if (refused)
        return error_set(error, "%s", g_variant_get_bytestring(message->value));
    *reply = *message;
    *message = (HelperReply){0};
    return true;
}

bool helper_call(Helper *helper, HelperRequest request, HelperReply *reply, GError **error)
{
    g_auto(HelperReply) question = {.value = g_variant_ref_sink(request.arguments)};
    WireHeader header = {.megabytes = request.megabytes, .seconds = request.seconds}, answer;
    g_strlcpy(header.name, request.name, sizeof header.name);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (!helper->pid && !start(helper, error))
            return false;
        set_timeout(helper, request.seconds);
        g_auto(HelperReply) message = {0};
        if (wire_send(helper->fd, header, &question) && wire_receive(helper->fd, &answer, &message))
            return unwrap(&answer, &message, request.reply_type, reply, error);
        const bool timed_out = errno == EAGAIN;
        stop(helper);
        if (timed_out) {
            g_set_error(error, HELPER_LOST, 0, "takes more than the limit of %d seconds to decode",
                        request.seconds);
            return false;
        }
    }
    g_set_error(error, HELPER_LOST, 0,
                "crashes its decoder, or needs more than the limit of %d MB to decode; save it "
                "again, or smaller",
                request.megabytes);
    return false;
}
