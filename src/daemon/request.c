#include "daemon/request.h"

#include <string.h>
#include <sys/socket.h>

#include "base/error.h"
#include "base/nearest.h"
#include "daemon/volume.h"
#include "input/line.h"

#define SPACES " \t"
#define MAX_COORDINATE 1e6

bool request_kind_parse(const char *word, RequestKind *kind, GError **error)
{
    static const char *const words[] = {
        [REQUEST_STATUS] = "status",
        [REQUEST_METRICS] = "metrics",
        [REQUEST_RELOAD] = "reload",
        [REQUEST_SCREENSHOT] = "screenshot",
        [REQUEST_SEND] = "send",
        [REQUEST_TAP] = "tap",
        [REQUEST_LINE] = "line",
        [REQUEST_EVENTS] = "events",
        [REQUEST_CALIBRATE] = "calibrate",
        [REQUEST_TRUST_CLOCK] = "trust-clock",
        [REQUEST_SCENES] = "scenes",
        [REQUEST_VOLUME] = "volume",
        [REQUEST_SHOW_LINK] = "show-link",
        [REQUEST_PRIZES] = "prizes",
        NULL,
    };
    Nearest nearest = {.typed = word};
    for (int i = 0; words[i]; i++) {
        if (g_ascii_strcasecmp(word, words[i]) == 0) {
            *kind = (RequestKind)i;
            return true;
        }
        nearest_offer(&nearest, words[i]);
    }
    if (nearest.best)
        return error_set(error, "there is no verb \"%s\"; did you mean \"%s\"?", word,
                         nearest.best);
    g_autofree char *known = g_strjoinv(", ", (char **)words);
    return error_set(error, "there is no verb \"%.40s\"; the verbs are %s", word, known);
}

static bool take_coordinate(char **rest, const char *unit, float *coordinate)
{
    const char *word = strtok_r(NULL, SPACES, rest);
    if (!word)
        return false;
    char *end;
    const double number = g_ascii_strtod(word, &end);
    if (!(fabs(number) <= MAX_COORDINATE) || end == word || strcmp(end, unit) != 0)
        return false;
    *coordinate = (float)number;
    return true;
}

static bool take_place(char **rest, Request *request)
{
    request->on_screen = strchr(*rest, '%');
    const char *unit = request->on_screen ? "%" : "";
    return take_coordinate(rest, unit, &request->at.x) &&
           take_coordinate(rest, unit, &request->at.y);
}

static bool take_percent(char **rest, int *percent)
{
    gint64 number;
    if (!g_ascii_string_to_signed(strtok_r(NULL, SPACES "%", rest) ?: "", 10, 0, FULL_VOLUME,
                                  &number, NULL))
        return false;
    *percent = (int)number;
    return true;
}

bool request_parse(char *line, Request *request, GError **error)
{
    if (strlen(line) >= MAX_REQUEST_BYTES)
        return error_set(error, "a request must be under %d bytes", MAX_REQUEST_BYTES);
    if (!g_utf8_validate(line, -1, NULL))
        return error_set(error, "a request must be UTF-8 text");
    char *rest;
    const char *word = strtok_r(g_strstrip(line), SPACES, &rest) ?: "";
    if (!request_kind_parse(word, &request->kind, error))
        return false;

    request->text = rest;
    if (request->kind == REQUEST_SEND)
        return *rest || error_set(error, "send needs an action, such as: send \"scene shop\"");
    if (request->kind == REQUEST_LINE)
        return line_clean(rest, error);
    if (request->kind == REQUEST_SHOW_LINK)
        return *rest ||
               error_set(error, "show-link needs a link, and then any words to go with it");
    if (request->kind == REQUEST_PRIZES)
        return true;
    if (request->kind == REQUEST_VOLUME && !take_percent(&rest, &request->percent))
        return error_set(error, "volume needs a percentage from 0 to 100, such as: volume 60");
    if (request->kind == REQUEST_TAP && !take_place(&rest, request))
        return error_set(error, "tap needs X and Y in stage pixels, such as: tap 960 540");
    return !*rest || error_set(error, "did not expect \"%s\"", rest);
}

bool socket_address(const char *path, struct sockaddr_un *address, GError **error)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    /* An empty name would make an abstract socket, which anybody can open. */
    if (!*path ||
        g_strlcpy(address->sun_path, path, sizeof address->sun_path) >= sizeof address->sun_path)
        return error_set(error, "%s: a socket's path must have 1 to %zu bytes", path,
                         sizeof address->sun_path - 1);
    return true;
}

const char *json_line(json_object *object)
{
    return json_object_to_json_string_ext(object,
                                          JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
}
