/* Bytes from a client, through the server, the request parser and the action parser. */
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/control.h"
#include "show/show.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void handle(void *show, Client *client, const Request *request)
{
    g_autoptr(GError) error = NULL;
    if (request->kind == REQUEST_SEND)
        action_free(show_parse_action(show, request->text, &error));
    if (request->kind == REQUEST_TAP)
        g_assert(isfinite(request->at.x) && isfinite(request->at.y));
    if (error)
        client_fail(client, error->message);
    else if (request->kind == REQUEST_EVENTS)
        client_subscribe(client);
    else
        client_succeed(client, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Show *show;
    static sd_event *loop;
    if (!show) {
        g_autoptr(Problems) problems = problems_new();
        show =
            show_load_text("fuzz", "counters = { score = 0; }; scenes = { shop = {}; };", problems);
        sd_event_new(&loop);
    }

    int ends[2];
    g_assert(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    Control *const control = control_new(loop, handle, show);
    control_add_client(control, ends[0]);
    /* In two pieces, as a slow client's would come. */
    const size_t cuts[] = {0, size / 3, size};
    for (int i = 0; i < 2; i++) {
        send(ends[1], data + cuts[i], cuts[i + 1] - cuts[i], MSG_NOSIGNAL);
        while (sd_event_run(loop, 0) > 0)
            continue;
    }

    char answer[8 * MAX_REQUEST_BYTES] = "";
    if (read(ends[1], answer, sizeof answer - 1) > 0) {
        json_object *const parsed = json_tokener_parse(answer);
        g_assert(json_object_is_type(parsed, json_type_object));
        json_object_put(parsed);
    }
    close(ends[1]);
    control_free(control);
    return 0;
}
