#include "kiosk.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/daemon.h"
#include "daemon/request.h"

static const char *path_in(const Kiosk *kiosk, const char *name)
{
    g_autofree char *path = g_build_filename(kiosk->folder, name, NULL);
    return g_intern_string(path);
}

int kiosk_set_up(void **state)
{
    static int count;
    g_autofree char *name = g_strdup_printf("kiosk%d/.", count++);
    Kiosk *const kiosk = *state = g_new0(Kiosk, 1);
    kiosk->folder = scratch_path(name);
    kiosk->config = path_in(kiosk, "show.conf");
    kiosk->socket = path_in(kiosk, "control");
    kiosk->state = path_in(kiosk, "state");
    kiosk->program = diorama_path();
    kiosk->notices = g_string_new(NULL);
    kiosk->notify_fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct sockaddr_un address;
    assert_true(socket_address(path_in(kiosk, "notify"), &address, NULL));
    return bind(kiosk->notify_fd, (struct sockaddr *)&address, sizeof address);
}

int kiosk_tear_down(void **state)
{
    Kiosk *const kiosk = *state;
    const int status = kiosk->pid ? kiosk_stop(kiosk, SIGTERM) : 0;
    if (status)
        print_error("%s", kiosk_log(kiosk));
    close(kiosk->notify_fd);
    g_string_free(kiosk->notices, true);
    g_free(kiosk);
    return status;
}

void kiosk_write(const Kiosk *kiosk, const char *show)
{
    g_autofree char *text = g_strdelimit(g_strdup(show), "'", '"');
    unlink(kiosk->config);
    assert_true(
        g_file_set_contents_full(kiosk->config, text, -1, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
}

static void die_with_the_test(void *data G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void kiosk_start(Kiosk *kiosk, const char *show)
{
    if (show)
        kiosk_write(kiosk, show);
    const char *argv[] = {kiosk->program, "run",        kiosk->config, "--display",   "headless",
                          "--state",      kiosk->state, "--socket",    kiosk->socket, NULL};
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "NOTIFY_SOCKET", path_in(kiosk, "notify"), true);
    const int log = open(path_in(kiosk, "log"), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    kiosk_notices(kiosk);
    g_string_truncate(kiosk->notices, 0);
    assert_true(g_spawn_async_with_fds(NULL, (char **)argv, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                       die_with_the_test, NULL, &kiosk->pid, -1, log, log, NULL));
    close(log);
    await(strstr(kiosk_notices(kiosk), "READY=1"));
}

void kiosk_start_self(Kiosk *kiosk, const char *show)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    kiosk->program = g_intern_string(self);
    kiosk_start(kiosk, show);
}

int kiosk_be_the_daemon(char **argv)
{
    enum {
        CONFIG = 2,
        STATE = 6,
        SOCKET = 8
    };
    daemon_block_signals();
    g_autofree char *folder = g_path_get_dirname(argv[CONFIG]);
    return !daemon_run(&(DaemonOptions){.config = argv[CONFIG],
                                        .socket = argv[SOCKET],
                                        .input_folder = folder,
                                        .display = {.kind = DISPLAY_HEADLESS},
                                        .state_dir = argv[STATE]},
                       NULL);
}

int kiosk_stop(Kiosk *kiosk, int signal_number)
{
    int status = 0;
    kill(kiosk->pid, signal_number);
    /* A full notify socket would hold it up. */
    await(kiosk_notices(kiosk) && waitpid(kiosk->pid, &status, WNOHANG));
    kiosk->pid = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int kiosk_connect(const Kiosk *kiosk, const char *text)
{
    struct sockaddr_un address;
    const struct timeval patience = {.tv_sec = KIOSK_PATIENCE_SECONDS};
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    assert_true(socket_address(kiosk->socket, &address, NULL));
    assert_int_equal(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
    if (*text)
        assert_int_equal(send(fd, text, strlen(text), MSG_NOSIGNAL), strlen(text));
    return fd;
}

const char *kiosk_read_line(int fd)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (char letter; read(fd, &letter, 1) == 1 && letter != '\n';)
        g_string_append_c(line, letter);
    return g_intern_string(line->str);
}

double kiosk_await_event(int fd, const char *part)
{
    const char *line;
    await(strstr(line = kiosk_read_line(fd), part));
    json_object *const event = json_tokener_parse(line);
    const double seconds = json_object_get_double(json_object_object_get(event, "time"));
    json_object_put(event);
    return seconds;
}

const char *kiosk_ask(const Kiosk *kiosk, const char *request)
{
    g_autofree char *line = g_strconcat(request, "\n", NULL);
    const int fd = kiosk_connect(kiosk, line);
    const char *const answer = kiosk_read_line(fd);
    close(fd);
    return answer;
}

const char *kiosk_status(const Kiosk *kiosk, const char *pointer)
{
    json_object *const answer = json_tokener_parse(kiosk_ask(kiosk, "status"));
    json_object *value = NULL;
    assert_non_null(answer);
    json_pointer_get(json_object_object_get(answer, "status"), pointer, &value);
    const char *const text = g_intern_string(json_object_get_string(value) ?: "null");
    json_object_put(answer);
    return text;
}

int64_t kiosk_number(const Kiosk *kiosk, const char *pointer)
{
    gint64 number;
    assert_true(g_ascii_string_to_signed(kiosk_status(kiosk, pointer), 10, G_MININT64, G_MAXINT64,
                                         &number, NULL));
    return number;
}

static const char *read_whole(const char *path)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return g_intern_string(text);
}

const char *kiosk_log(const Kiosk *kiosk)
{
    return read_whole(path_in(kiosk, "log"));
}

const char *kiosk_notices(Kiosk *kiosk)
{
    char notice[256];
    for (ssize_t size; (size = read(kiosk->notify_fd, notice, sizeof notice)) > 0;)
        g_string_append_c(g_string_append_len(kiosk->notices, notice, size), '\n');
    return kiosk->notices->str;
}

int64_t kiosk_vital(const Kiosk *kiosk, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", kiosk->pid);
    g_autofree char *label = g_strdup_printf("\n%s:", name);
    const char *const line = strstr(read_whole(path), label);
    assert_non_null(line);
    return g_ascii_strtoll(line + strlen(label), NULL, 10);
}

void kiosk_await(const Kiosk *kiosk, const char *pointer, const char *expected)
{
    await(g_str_equal(kiosk_status(kiosk, pointer), expected));
}

void kiosk_await_frames(const Kiosk *kiosk, int count)
{
    const int64_t goal = kiosk_number(kiosk, "/frames") + count;
    await(kiosk_number(kiosk, "/frames") >= goal);
}
