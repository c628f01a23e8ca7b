#include "cli/script.h"

#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "input/line.h"
#include "input/recording.h"

/* Thirty years: far more than a rehearsal needs, and far less than a time can hold. */
#define LARGEST_NUMBER 1e9
#define LONGEST_DRAG_SECONDS 3600
/* As a good panel reports, whatever the frame rate. */
#define DRAG_MOVES_PER_SECOND 120
/* Beyond those of a recording. */
#define FIRST_DRAG_FINGER (1U << 31)

typedef enum {
    INPUT_TAP,
    INPUT_DRAG,
    INPUT_LINE,
    INPUT_ACTION,
    INPUT_TOUCH,
} InputKind;

typedef struct {
    InputKind kind;
    Touch touch; /* has the time of every kind, and the place of a tap or drag in stage pixels */
    const char *action;
    char *line;
} Input;

struct Script {
    GArray *inputs;
    unsigned played;
    uint32_t drag_count;
};

static void input_finish(void *input)
{
    g_free(((Input *)input)->line);
}

Script *script_new(void)
{
    Script *const script = g_new0(Script, 1);
    script->inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    g_array_set_clear_func(script->inputs, input_finish);
    return script;
}

void script_free(Script *script)
{
    if (script)
        g_array_unref(script->inputs);
    g_free(script);
}

static bool parse_number(const char *text, double *number)
{
    char *end;
    *number = g_ascii_strtod(text, &end);
    return end != text && !end[strspn(end, " ")] && fabs(*number) <= LARGEST_NUMBER;
}

static bool parse_point(char **fields, Point *point)
{
    double x, y;
    if (!parse_number(fields[0], &x) || !parse_number(fields[1], &y))
        return false;
    *point = (Point){(float)x, (float)y};
    return true;
}

bool script_parse_seconds(const char *text, int64_t *usec)
{
    double seconds;
    if (!parse_number(text, &seconds) || seconds < 0)
        return false;
    *usec = usec_from_seconds(seconds);
    return true;
}

bool script_add_tap(Script *script, const char *text, GError **error)
{
    g_auto(GStrv) fields = g_strsplit(text, ",", 0);
    Input input = {.kind = INPUT_TAP};
    if (g_strv_length(fields) != 3 || !script_parse_seconds(fields[0], &input.touch.time_usec) ||
        !parse_point(fields + 1, &input.touch.at))
        return error_set(error, "--tap takes seconds, x and y, like 1.5,400,300, not \"%s\"", text);
    g_array_append_val(script->inputs, input);
    return true;
}

static void add_drag_step(Script *script, TouchPhase phase, Point at, int64_t time_usec)
{
    const Input input = {.kind = INPUT_DRAG,
                         .touch = {.phase = phase,
                                   .finger = FIRST_DRAG_FINGER + script->drag_count,
                                   .at = at,
                                   .time_usec = time_usec}};
    g_array_append_val(script->inputs, input);
}

bool script_add_drag(Script *script, const char *text, GError **error)
{
    g_auto(GStrv) fields = g_strsplit(text, ",", 0);
    int64_t start_usec, length_usec;
    Point from, to;
    if (g_strv_length(fields) != 6 || !script_parse_seconds(fields[0], &start_usec) ||
        !parse_point(fields + 1, &from) || !parse_point(fields + 3, &to) ||
        !script_parse_seconds(fields[5], &length_usec))
        return error_set(error,
                         "--drag takes when, from where, to where and for how many seconds, like "
                         "1.5,100,300,700,300,0.5, not \"%s\"",
                         text);
    if (length_usec > LONGEST_DRAG_SECONDS * USEC_PER_SEC)
        return error_set(error, "a --drag lasts %d seconds at most", LONGEST_DRAG_SECONDS);

    add_drag_step(script, TOUCH_DOWN, from, start_usec);
    const bool is_still = from.x == to.x && from.y == to.y;
    const int64_t moves = is_still ? 0 : MAX(length_usec * DRAG_MOVES_PER_SECOND / USEC_PER_SEC, 1);
    for (int64_t move = 1; move <= moves; move++) {
        const float left = (float)(moves - move) / (float)moves;
        const Point at = {to.x + (from.x - to.x) * left, to.y + (from.y - to.y) * left};
        add_drag_step(script, TOUCH_MOVE, at, start_usec + length_usec * move / moves);
    }
    add_drag_step(script, TOUCH_UP, to, start_usec + length_usec);
    script->drag_count++;
    return true;
}

bool script_add_action(Script *script, const char *text, GError **error)
{
    g_auto(GStrv) fields = g_strsplit(text, ",", 2);
    Input input = {.kind = INPUT_ACTION};
    if (g_strv_length(fields) != 2 || !script_parse_seconds(fields[0], &input.touch.time_usec))
        return error_set(
            error, "--send takes seconds and an action, like \"2,add score 1\", not \"%s\"", text);
    input.action = text + strlen(fields[0]) + 1;
    g_array_append_val(script->inputs, input);
    return true;
}

bool script_add_line(Script *script, const char *text, GError **error)
{
    g_auto(GStrv) fields = g_strsplit(text, ",", 2);
    Input input = {.kind = INPUT_LINE};
    if (g_strv_length(fields) != 2 || !script_parse_seconds(fields[0], &input.touch.time_usec))
        return error_set(error, "--line takes seconds and a text, like 2,A1042, not \"%s\"", text);
    if (!line_clean(fields[1], error)) {
        g_prefix_error(error, "--line: ");
        return false;
    }
    input.line = g_strdup(fields[1]);
    g_array_append_val(script->inputs, input);
    return true;
}

bool script_add_recording(Script *script, const char *path, const Show *show, GError **error)
{
    g_autoptr(GArray) touches = recording_load(path, &show->touch, error);
    for (unsigned i = 0; touches && i < touches->len; i++) {
        const Input input = {.kind = INPUT_TOUCH, .touch = g_array_index(touches, Touch, i)};
        g_array_append_val(script->inputs, input);
    }
    return touches;
}

static int compare_times(const void *a, const void *b)
{
    const int64_t first_usec = ((const Input *)a)->touch.time_usec;
    const int64_t second_usec = ((const Input *)b)->touch.time_usec;
    return (first_usec > second_usec) - (first_usec < second_usec);
}

bool script_settle(Script *script, const Show *show, GError **error)
{
    for (unsigned i = 0; i < script->inputs->len; i++) {
        const char *const action = g_array_index(script->inputs, Input, i).action;
        g_autoptr(Action) parsed = action ? show_parse_action(show, action, error) : NULL;
        if (action && !parsed) {
            g_prefix_error(error, "--send: ");
            return false;
        }
    }
    /* This sort is stable, so inputs at one time play in the order given. */
    g_array_sort(script->inputs, compare_times);
    return true;
}

bool script_play(Script *script, Player *player, int64_t time_usec)
{
    const unsigned first = script->played;
    for (; script->played < script->inputs->len; script->played++) {
        const Input *const input = &g_array_index(script->inputs, Input, script->played);
        if (input->touch.time_usec > time_usec)
            break;
        if (input->kind == INPUT_TAP)
            player_tap(player, input->touch.at, input->touch.time_usec);
        else if (input->kind == INPUT_DRAG)
            player_finger(player, input->touch.phase, input->touch.finger, input->touch.at,
                          input->touch.time_usec);
        else if (input->kind == INPUT_LINE)
            player_line(player, input->line, input->touch.time_usec);
        else if (input->kind == INPUT_ACTION)
            player_send(player, input->action, input->touch.time_usec, NULL);
        else
            player_touch(player, &input->touch);
    }
    return script->played > first;
}

int64_t script_next_usec(const Script *script)
{
    return script->played < script->inputs->len
               ? g_array_index(script->inputs, Input, script->played).touch.time_usec
               : USEC_NEVER;
}
