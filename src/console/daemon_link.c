#include "console/daemon_link.h"

#include <string.h>

/* For a reload that waits for a winner, a calibration, or a large backup. */
#define LONG_SECONDS 600
#define SHORT_SECONDS 20

static bool may_take_long(const char *request, int file_fd)
{
    return file_fd >= 0 || g_str_equal(request, "reload") || g_str_equal(request, "calibrate");
}

json_object *daemon_exchange(Call *call, const char *request, int file_fd, FILE **rest)
{
    g_autoptr(FILE) stream =
        asking_send(call->console->socket, request, file_fd,
                    may_take_long(request, file_fd) ? LONG_SECONDS : SHORT_SECONDS, NULL);
    json_object *answer = stream ? asking_read_answer(stream) : NULL;
    if (!answer)
        call_fail(call, SOUP_STATUS_SERVICE_UNAVAILABLE, "%s",
                  stream ? "The kiosk did not answer. Check whether that was done, then try again."
                         : "Diorama is not running on the kiosk.");
    else if (rest)
        *rest = g_steal_pointer(&stream);
    return answer;
}

json_object *daemon_ask(Call *call, const char *request)
{
    return daemon_exchange(call, request, -1, NULL);
}

json_object *daemon_check(Call *call, json_object *answer, unsigned status)
{
    const char *error = json_text_of(answer, "error");
    if (!*error)
        return answer;
    /* A sentence, unless it begins with a file's name. */
    const bool is_word = error[strspn(error, G_CSET_a_2_z)] == ' ';
    call_fail(call, status, "%c%s", is_word ? g_ascii_toupper(*error) : *error, error + 1);
    json_object_put(answer);
    return NULL;
}

void daemon_relay(Call *call, const char *request)
{
    json_object *answer = daemon_check(call, daemon_ask(call, request), SOUP_STATUS_CONFLICT);
    if (answer)
        call_answer(call, answer);
}
