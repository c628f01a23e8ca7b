/* The first byte picks the size of the pieces in which the rest is written to a real socket. */
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/control.h"
#include "show/show.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char show_text[] =
    "counters = { score = 0; };\n"
    "scenes = { shop = { layers = ({ name = \"a\"; states = { b = {}; }; }); }; };\n";

static void on_request(void *show, Client *client, const Request *request)
{
    g_autoptr(GError) error = NULL;
    if (request->kind == REQUEST_TAP)
        g_assert(isfinite(request->at.x) && isfinite(request->at.y));
    if (request->kind == REQUEST_SEND)
        g_free(show_parse_action(show, request->action, &error));
    if (request->kind == REQUEST_EVENTS)
        client_subscribe(client);
    else if (error)
        client_fail(client, error->message);
    else
        client_succeed(client, NULL);
}

/* A whole request, however odd, gets exactly one line of JSON. */
static void check_answer(int fd, bool is_whole)
{
    static char answer[1 << 16];
    const ssize_t size = read(fd, answer, sizeof answer - 1);
    g_assert(is_whole == (size > 0));
    if (!is_whole)
        return;
    answer[size] = '\0';
    g_assert(strchr(answer, '\n') == answer + size - 1);
    g_assert(g_utf8_validate(answer, size, NULL));
    json_object *parsed = json_tokener_parse(answer);
    g_assert(json_object_is_type(parsed, json_type_object));
    json_object_put(parsed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static sd_event *loop;
    static Show *show;
    if (!loop) {
        g_autoptr(Problems) problems = problems_new();
        show = show_load_text("fuzz.conf", show_text, problems);
        if (!show || sd_event_new(&loop) < 0)
            g_error("cannot start");
    }
    int fds[2];
    if (size == 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, fds) < 0)
        return 0;
    Control *control = control_new(loop, on_request, show);
    control_add_client(control, fds[0]);

    const size_t piece = 1 + (size_t)data[0] * data[0];
    for (size_t sent = 1; sent < size; sent += piece) {
        send(fds[1], data + sent, MIN(piece, size - sent), MSG_NOSIGNAL);
        while (sd_event_run(loop, 0) > 0)
            continue;
    }
    check_answer(fds[1], size > MAX_REQUEST_BYTES || memchr(data + 1, '\n', size - 1));
    control_free(control);
    close(fds[1]);
    return 0;
}
