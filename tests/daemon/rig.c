#include "rig.h"

#include <fcntl.h>
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "daemon/request.h"

#define PATIENCE_SECONDS 90
#define POLL_USEC (10 * USEC_PER_MSEC)

static const char *keep(char *text)
{
    g_autofree char *owned = text;
    return g_intern_string(owned);
}

static const char *path_in(const Rig *rig, const char *name)
{
    return keep(g_build_filename(rig->folder, name, NULL));
}

static const char *read_file(const char *path)
{
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return keep(text);
}

int rig_set_up(void **state)
{
    static int count;
    Rig *rig = *state = g_new0(Rig, 1);
    rig->folder = scratch_path(keep(g_strdup_printf("rig%d", count++)));
    assert_int_equal(g_mkdir_with_parents(rig->folder, 0700), 0);
    rig->config = path_in(rig, "show.conf");
    rig->socket = path_in(rig, "control");
    rig->state = path_in(rig, "state");
    rig->log = path_in(rig, "log");

    struct sockaddr_un address;
    assert_true(socket_address(path_in(rig, "notify"), &address, NULL));
    rig->notify_fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return bind(rig->notify_fd, (struct sockaddr *)&address, sizeof address);
}

int rig_tear_down(void **state)
{
    g_autofree Rig *rig = *state;
    close(rig->notify_fd);
    const int status = rig->pid ? rig_stop(rig, SIGTERM) : 0;
    if (status != 0)
        print_error("the daemon ended with %d:\n%s", status, read_file(rig->log));
    return status;
}

void rig_write(const Rig *rig, const char *show)
{
    assert_true(
        g_file_set_contents_full(rig->config, show, -1, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
}

static void die_with_parent(void *data G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* As systemd does, for a daemon blocks when too many of its notices lie unread. */
static void discard_notices(const Rig *rig)
{
    char notice[256];
    while (read(rig->notify_fd, notice, sizeof notice) > 0)
        continue;
}

void rig_start(Rig *rig, const char *show, const RigOptions *options)
{
    const RigOptions given = options ? *options : (RigOptions){0};
    if (show)
        rig_write(rig, show);
    const char *argv[16] = {given.program ?: diorama_path(),
                            "run",
                            rig->config,
                            "--display",
                            "headless",
                            "--socket",
                            rig->socket,
                            "--state",
                            rig->state};
    memcpy(argv + 9, given.arguments, sizeof given.arguments);
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "NOTIFY_SOCKET", path_in(rig, "notify"), true);
    for (const char *const *setting = given.environment; *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], true);
    }

    discard_notices(rig);
    const int log = open(rig->log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    assert_true(g_spawn_async_with_fds(NULL, (char **)argv, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                       die_with_parent, NULL, &rig->pid, -1, log, log, NULL));
    close(log);
    rig_await_notice(rig, "READY=1");
}

int rig_stop(Rig *rig, int signal)
{
    int status;
    discard_notices(rig);
    assert_int_equal(kill(rig->pid, signal), 0);
    assert_int_equal(waitpid(rig->pid, &status, 0), rig->pid);
    rig->pid = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int rig_connect(const Rig *rig, const char *request)
{
    struct sockaddr_un address;
    assert_true(socket_address(rig->socket, &address, NULL));
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = PATIENCE_SECONDS},
               sizeof(struct timeval));
    assert_int_equal(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
    g_autofree char *line = request ? g_strconcat(request, "\n", NULL) : NULL;
    if (line)
        assert_true(send(fd, line, strlen(line), MSG_NOSIGNAL) > 0);
    return fd;
}

const char *rig_read_line(int fd)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (char letter; read(fd, &letter, 1) == 1; g_string_append_c(line, letter))
        if (letter == '\n')
            return g_intern_string(line->str);
    return NULL;
}

const char *rig_ask(const Rig *rig, const char *request)
{
    discard_notices(rig);
    const int fd = rig_connect(rig, request);
    const char *answer = rig_read_line(fd);
    close(fd);
    if (!answer)
        fail_msg("no answer to \"%s\":\n%s", request, read_file(rig->log));
    return answer;
}

const char *rig_status(const Rig *rig, const char *pointer)
{
    json_object *answer = json_tokener_parse(rig_ask(rig, "status"));
    json_object *value = NULL;
    json_pointer_get(json_object_object_get(answer, "status"), pointer, &value);
    const char *text = g_intern_string(json_object_get_string(value) ?: "null");
    json_object_put(answer);
    return text;
}

double rig_number(const Rig *rig, const char *pointer)
{
    const char *text = rig_status(rig, pointer);
    assert_string_not_equal(text, "null");
    return g_ascii_strtod(text, NULL);
}

static void wait_a_little(const Rig *rig, int64_t since_usec, const char *wanted)
{
    if (g_get_monotonic_time() - since_usec > PATIENCE_SECONDS * USEC_PER_SEC ||
        waitpid(rig->pid, NULL, WNOHANG) != 0)
        fail_msg("gave up waiting for %s:\n%s", wanted, read_file(rig->log));
    g_usleep(POLL_USEC);
}

void rig_await(const Rig *rig, const char *pointer, const char *value)
{
    for (const int64_t since = g_get_monotonic_time();
         !g_str_equal(rig_status(rig, pointer), value);)
        wait_a_little(rig, since, pointer);
}

void rig_await_number(const Rig *rig, const char *pointer, double at_least)
{
    for (const int64_t since = g_get_monotonic_time(); rig_number(rig, pointer) < at_least;)
        wait_a_little(rig, since, pointer);
}

void rig_await_log(const Rig *rig, const char *part)
{
    for (const int64_t since = g_get_monotonic_time(); !strstr(read_file(rig->log), part);)
        wait_a_little(rig, since, part);
}

void rig_await_notice(const Rig *rig, const char *part)
{
    for (const int64_t since = g_get_monotonic_time();;) {
        char notice[256] = {0};
        if (read(rig->notify_fd, notice, sizeof notice - 1) < 0)
            wait_a_little(rig, since, part);
        else if (strstr(notice, part))
            return;
    }
}

uint32_t rig_pixel(const Rig *rig, int x, int y)
{
    const char *path = path_in(rig, "shot.png");
    assert_int_equal(RIG_CTL(rig, "screenshot", path).status, 0);
    g_autoptr(GdkPixbuf) picture = gdk_pixbuf_new_from_file(path, NULL);
    assert_in_range(x, 0, gdk_pixbuf_get_width(picture) - 1);
    assert_in_range(y, 0, gdk_pixbuf_get_height(picture) - 1);
    const uint8_t *pixel = gdk_pixbuf_read_pixels(picture) + y * gdk_pixbuf_get_rowstride(picture) +
                           x * gdk_pixbuf_get_n_channels(picture);
    return pixel[0] << 16 | pixel[1] << 8 | pixel[2];
}

int64_t rig_process_figure(GPid pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *label = g_strdup_printf("\n%s:", name);
    const char *line = strstr(read_file(path), label);
    assert_non_null(line);
    return g_ascii_strtoll(line + strlen(label), NULL, 10);
}

int rig_count_descriptors(GPid pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/fd", pid);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    int count = 0;
    while (g_dir_read_name(folder))
        count++;
    return count;
}
