#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/limits.h"
#include "cli/command.h"
#include "cli/metrics.h"
#include "daemon/asking.h"
#include "daemon/request.h"

/* The daemon answers these within a frame or two, unless it is still starting or is frozen. */
#define ANSWER_SECONDS 30
#define LABEL_WIDTH 19

typedef struct {
    const char *socket;
    RequestKind kind;
    const char *file; /* for a screenshot or the metrics */
    bool as_json;
} CtlOptions;

/* Names come from shows and devices, and must not steer the terminal. */
static void print_lines(FILE *stream, const char *text, int indent)
{
    for (const char *letter = text; *letter; letter++) {
        if (*letter == '\n')
            fprintf(stream, "\n%*s", indent, "");
        else
            fputc(g_ascii_iscntrl(*letter) ? ' ' : *letter, stream);
    }
    fputc('\n', stream);
}

static const char *plain_value(json_object *value)
{
    if (json_object_is_type(value, json_type_boolean))
        return json_object_get_boolean(value) ? "yes" : "no";
    return value ? json_object_get_string(value) : "none";
}

/* A group goes on one line, and a list has a line for each item. */
static void append_value(GString *text, json_object *value)
{
    const size_t start = text->len;
    if (json_object_is_type(value, json_type_array)) {
        for (size_t i = 0; i < json_object_array_length(value); i++)
            append_value(g_string_append(text, i ? "\n" : ""), json_object_array_get_idx(value, i));
    } else if (json_object_is_type(value, json_type_object)) {
        json_object_object_foreach(value, key, member)
        {
            g_string_append_printf(text, "%s%s: ", text->len > start ? ", " : "", key);
            append_value(text, member);
        }
    } else {
        g_string_append(text, plain_value(value));
    }
    if (text->len == start)
        g_string_append(text, "none");
}

static void print_status(json_object *status)
{
    json_object_object_foreach(status, key, value)
    {
        g_autofree char *label = g_strdelimit(g_strdup(key), "_", ' ');
        g_autoptr(GString) text = g_string_new(NULL);
        append_value(text, value);
        printf("%-*s", LABEL_WIDTH, label);
        print_lines(stdout, text->str, LABEL_WIDTH);
    }
}

/* The daemon is sandboxed and busy, so the encoding and the writing are done here. */
static bool save_screenshot(FILE *stream, json_object *answer, const char *path, GError **error)
{
    const int width = json_object_get_int(json_object_object_get(answer, "width"));
    const int height = json_object_get_int(json_object_object_get(answer, "height"));
    if (MIN(width, height) < 1 || MAX(width, height) > LIMIT_PICTURE_SIDE)
        return error_set(error, "the answer is not a picture");
    g_autoptr(Picture) picture = picture_new(width, height);
    if (fread(picture->pixels, sizeof *picture->pixels * width, height, stream) != (size_t)height)
        return error_set(error, "the screenshot was cut short");
    return picture_save_png(picture, path, error);
}

static bool follow_events(FILE *stream, const char *socket, GError **error)
{
    for (char *line; (line = asking_read_line(stream));) {
        const bool written = fputs(line, stdout) >= 0 && fflush(stdout) == 0;
        free(line);
        if (!written)
            return error_set(error, "cannot write the events: %s", g_strerror(errno));
    }
    /* A daemon that stops takes its socket away first. */
    return access(socket, F_OK) < 0 ||
           error_set(error, "the events were cut off: Diorama died, or they were not read in time");
}

static int present(const CtlOptions *options, FILE *stream, json_object *answer)
{
    const char *problem = json_object_get_string(json_object_object_get(answer, "error"));
    const char *message = json_object_get_string(json_object_object_get(answer, "message"));
    json_object *status = json_object_object_get(answer, "status");
    g_autoptr(GError) error = NULL;
    if (problem) {
        /* A reload's problems begin with file and line, as those from "check" do. */
        fputs(options->kind == REQUEST_RELOAD ? "" : "diorama: ", stderr);
        print_lines(stderr, problem, 0);
        return EXIT_FAILURE;
    }
    if (message)
        print_lines(stdout, message, 0);
    else if (status && options->as_json)
        puts(json_line(status));
    else if (json_object_is_type(status, json_type_object))
        print_status(status);
    else if (options->kind == REQUEST_SCREENSHOT)
        save_screenshot(stream, answer, options->file, &error);
    else if (options->kind == REQUEST_EVENTS)
        follow_events(stream, options->socket, &error);
    return error ? command_fail(error) : EXIT_SUCCESS;
}

static int run_request(const CtlOptions *options, const char *request)
{
    g_autoptr(GError) error = NULL;
    const bool waits = options->kind == REQUEST_RELOAD || options->kind == REQUEST_EVENTS ||
                       options->kind == REQUEST_CALIBRATE || options->kind == REQUEST_SHOW_LINK;
    g_autoptr(FILE) stream =
        asking_send(options->socket, request, -1, waits ? 0 : ANSWER_SECONDS, &error);
    if (!stream)
        return command_fail(error);
    if (options->kind == REQUEST_CALIBRATE && isatty(STDERR_FILENO))
        fputs("Touch each target on the screen. Ctrl-C cancels.\n", stderr);
    json_object *answer = asking_read_answer(stream);
    if (!answer) {
        error_set(&error, "%s: Diorama did not answer", options->socket);
        return command_fail(error);
    }
    const int status = present(options, stream, answer);
    json_object_put(answer);
    return status;
}

/* Returns the line to send, having checked it as the daemon will. */
static char *make_request(CtlOptions *options, char **words, GError **error)
{
    if (!request_kind_parse(words[0], &options->kind, error))
        return NULL;
    if (options->kind == REQUEST_SCREENSHOT) {
        options->file = words[1];
        if (g_strv_length(words) == 2)
            return g_strdup(words[0]);
        error_set(error, "screenshot needs one FILE, such as: screenshot now.png");
        return NULL;
    }
    if (options->kind == REQUEST_METRICS && g_strv_length(words) == 2) {
        options->file = words[1];
        return g_strdup(words[0]);
    }
    g_autofree char *line = g_strdelimit(g_strjoinv(" ", words), "\r\n", ' ');
    g_autofree char *copy = g_strdup(line);
    return request_parse(copy, &(Request){0}, error) ? g_steal_pointer(&line) : NULL;
}

/* A space, which requests ignore, keeps the -1 of "add score -1" from being taken for an option. */
static GStrv shield_negative_numbers(char **argv)
{
    GStrv words = g_strdupv(argv);
    for (char **word = words; *word; word++) {
        if ((*word)[0] == '-' && g_ascii_isdigit((*word)[1])) {
            g_autofree char *bare = *word;
            *word = g_strconcat(" ", bare, NULL);
        }
    }
    return words;
}

int command_ctl(int argc, char **argv)
{
    g_autofree char *socket = NULL;
    gboolean as_json = false;
    const GOptionEntry entries[] = {
        {"socket", 0, 0, G_OPTION_ARG_FILENAME, &socket,
         "The daemon's socket (default: " DEFAULT_SOCKET ")", "PATH"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the status as JSON", NULL},
        {0},
    };
    const Usage usage = {
        .parameters = "VERB",
        .summary = "Talks to the running show. The verbs:\n"
                   "  status           Scene, counters, frame times, devices, last reload error\n"
                   "  metrics [FILE]   The status and the stock, in Prometheus's text format\n"
                   "  reload           Read the show again, and report its mistakes\n"
                   "  screenshot FILE  Save what is on the screen as a PNG\n"
                   "  send ACTION      Run an action, as a show would\n"
                   "  tap X Y          Tap a point, in stage pixels\n"
                   "  line TEXT        Send a line, as a barcode scanner would\n"
                   "  scenes           List the show's scenes\n"
                   "  volume PERCENT   Turn all sound down, or back up to 100\n"
                   "  events           Print each event as a line of JSON, until interrupted\n"
                   "  calibrate        Show targets to touch, and store the result\n"
                   "  show-link LINK   Put a link on the screen as a QR code, until it is touched\n"
                   "  trust-clock      Vouch that the date and time are right, until the next boot",
        .examples = "  diorama ctl status\n"
                    "  diorama ctl send \"scene shop\"\n"
                    "  diorama ctl screenshot now.png\n",
        .entries = entries,
        .min_arguments = 1,
        .max_arguments = MAX_REQUEST_BYTES,
    };
    g_auto(GStrv) shielded = shield_negative_numbers(argv);
    g_autofree char **words = g_memdup2(shielded, (argc + 1) * sizeof *shielded);
    if (!command_parse(&usage, &argc, &words))
        return EXIT_USAGE;
    words[argc] = NULL;

    CtlOptions options = {.socket = socket ?: DEFAULT_SOCKET, .as_json = as_json};
    g_autoptr(GError) error = NULL;
    g_autofree char *request = make_request(&options, words + 1, &error);
    if (!request)
        return command_misuse("%s", error->message);
    return options.kind == REQUEST_METRICS ? metrics_report(options.socket, options.file)
                                           : run_request(&options, request);
}
