#include "editor/conf_edit.h"

#include <string.h>

#include "editor/conf_text.h"
#include "show/source.h"

#define MAX_EDITS 64
#define MAX_STEPS 64
/* Each item that is set by itself costs one more reading of the file. */
#define MAX_ITEMS_SET_SINGLY 64

static json_object *node_to_json(const Node *node)
{
    if (node->type == NODE_STRING)
        return json_object_new_string(node->string);
    if (node->type == NODE_BOOL)
        return json_object_new_boolean(node->number != 0);
    if (node->type == NODE_NUMBER) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        return json_object_new_double_s(
            node->number, g_ascii_formatd(digits, sizeof digits, "%.15g", node->number));
    }
    json_object *const whole =
        node->type == NODE_GROUP ? json_object_new_object() : json_object_new_array();
    for (const Node *item = node->items; item < node->items + node->count; item++) {
        if (node->type == NODE_GROUP)
            json_object_object_add(whole, item->key, node_to_json(item));
        else
            json_object_array_add(whole, node_to_json(item));
    }
    return whole;
}

json_object *conf_values(const char *name, const char *text, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Problems) problems = problems_new();
    const Node *const root = source_parse(arena, name, text, strlen(text), problems);
    if (!root)
        g_set_error_literal(error, REFUSAL, REFUSAL_INVALID, problems->pdata[0]);
    return root ? node_to_json(root) : NULL;
}

const char *conf_spelling(json_object *group, const char *key)
{
    if (!json_object_is_type(group, json_type_object))
        return key;
    json_object_object_foreach(group, written, value)
    {
        (void)value;
        if (g_ascii_strcasecmp(written, key) == 0)
            return written;
    }
    return key;
}

static void splice(GString *text, int start, int end, const char *with)
{
    g_string_erase(text, start, end - start);
    g_string_insert(text, start, with);
}

static int line_start(const GString *text, int at)
{
    while (at > 0 && !strchr("\r\n", text->str[at - 1]))
        at--;
    return at;
}

static bool starts_line(const GString *text, int at)
{
    const int start = line_start(text, at);
    return start + (int)strspn(text->str + start, " \t") >= at;
}

/* Past the blanks and any comment that end the line from `at`; -1 if something else is there. */
static int line_end(const GString *text, int at)
{
    const char *rest = text->str + at + strspn(text->str + at, " \t");
    if (*rest == '#' || g_str_has_prefix(rest, "//"))
        rest += strcspn(rest, "\r\n");
    return strchr("\r\n", *rest) ? (int)(rest - text->str) : -1;
}

static const char *newline_of(const GString *text)
{
    return strstr(text->str, "\r\n") ? "\r\n" : "\n";
}

/* What goes between `item` and a new neighbour: a new line, if it has one to itself. */
static char *gap_beside(const GString *text, const Span *item)
{
    const int start = line_start(text, item->start);
    if (!starts_line(text, item->start))
        return g_strdup(" ");
    return g_strdup_printf("%s%.*s", newline_of(text), item->start - start, text->str + start);
}

/* `written` has its own ; if it is for a group. */
static void append_item(GString *text, const Span *parent, const char *written)
{
    if (parent->value_start < 0) {
        const bool ends_line = !text->len || strchr("\r\n", text->str[text->len - 1]);
        const char *const newline = newline_of(text);
        g_string_append_printf(text, "%s%s%s", ends_line ? "" : newline, written, newline);
        return;
    }
    if (!parent->items->len) {
        g_autofree char *only = g_strconcat(parent->bracket == '{' ? " " : "", written, NULL);
        g_string_insert(text, parent->value_start + 1, only);
        return;
    }
    const Span *const last = span_item(parent, (int)parent->items->len - 1);
    g_autofree char *gap = gap_beside(text, last);
    g_autofree char *added = g_strconcat(gap, written, NULL);
    g_string_insert(text, *gap == ' ' ? last->end : MAX(last->end, line_end(text, last->end)),
                    added);
    if (last->end == last->value_end)
        g_string_insert_c(text, last->end, parent->bracket == '{' ? ';' : ',');
}

static void insert_item(GString *text, const Span *list, int index, const char *written)
{
    if (index == (int)list->items->len) {
        append_item(text, list, written);
        return;
    }
    const Span *const next = span_item(list, index);
    g_autofree char *gap = gap_beside(text, next);
    /* After the one before, so that a comment above the next stays with it. */
    const int after = index && *gap != ' ' ? line_end(text, span_item(list, index - 1)->end) : -1;
    g_autofree char *added =
        after < 0 ? g_strconcat(written, ",", gap, NULL) : g_strconcat(gap, written, ",", NULL);
    g_string_insert(text, after < 0 ? next->start : after, added);
}

static void remove_item(GString *text, const Span *parent, int index)
{
    const Span *const item = span_item(parent, index);
    /* A comment may stand between a value and its mark. */
    int start = item->start, end = item->value_end;
    if (item->end > end)
        g_string_erase(text, item->end - 1, 1);
    end += (int)strspn(text->str + end, " \t");
    if (starts_line(text, start) && text->str[end] && strchr("\r\n", text->str[end])) {
        start = line_start(text, start);
        end += g_str_has_prefix(text->str + end, "\r\n") ? 2 : 1;
    } else if (!starts_line(text, start) && strchr("\r\n)]", text->str[end])) {
        start -= text->str[start - 1] == ' ';
    }
    splice(text, start, end, "");
    if (parent->bracket != '{' && index > 0 && index == (int)parent->items->len - 1)
        g_string_erase(text, span_item(parent, index - 1)->end - 1, 1);
}

/* One key or index of a path. */
typedef struct {
    const char *key; /* NULL for an index */
    int index;
} Step;

typedef struct {
    Step steps[MAX_STEPS];
    int count;
} Path;

/* How far a path leads. */
typedef struct {
    const Span *span, *parent;
    int index; /* in the parent */
    int steps;
} Reach;

static bool is_list(const Span *span)
{
    return span->bracket == '(' || span->bracket == '[';
}

static int find_item(const GString *text, const Span *span, Step step)
{
    if (!step.key)
        return is_list(span) && step.index < (int)span->items->len ? step.index : -1;
    for (int i = 0; span->bracket == '{' && i < (int)span->items->len; i++) {
        const Span *const item = span_item(span, i);
        if (item->key_length == (int)strlen(step.key) &&
            memcmp(text->str + item->start, step.key, item->key_length) == 0)
            return i;
    }
    return -1;
}

static Reach follow(const GString *text, const Span *file, const Path *path, int count)
{
    Reach reach = {.span = file};
    for (; reach.steps < count; reach.steps++) {
        const Step step = path->steps[reach.steps];
        if (!step.key && step.index == 0 && !is_list(reach.span) && reach.parent)
            continue;
        const int index = find_item(text, reach.span, step);
        if (index < 0)
            break;
        reach = (Reach){span_item(reach.span, index), reach.span, index, reach.steps};
    }
    return reach;
}

static bool refuse_path(GError **error)
{
    return refuse(error, REFUSAL_INVALID, "There is no such place in the file.");
}

/* [ ] holds only one kind of plain value, so an edited one becomes ( ). */
static void round_brackets(GString *text, const Span *span)
{
    if (span->bracket == '[') {
        text->str[span->value_start] = '(';
        text->str[span->value_end - 1] = ')';
    }
}

static bool remove_value(GString *text, const Path *path)
{
    g_auto(Span) file = span_parse(text->str);
    const Reach reach = follow(text, &file, path, path->count);
    if (reach.steps == path->count)
        remove_item(text, reach.parent, reach.index);
    return true;
}

static bool insert_written(GString *text, const Path *path, const char *written, GError **error)
{
    g_auto(Span) file = span_parse(text->str);
    const Reach reach = follow(text, &file, path, path->count - 1);
    const Step step = path->steps[path->count - 1];
    if (reach.steps < path->count - 1 || !reach.parent || step.key ||
        step.index > (is_list(reach.span) ? (int)reach.span->items->len : 1))
        return refuse_path(error);
    if (!is_list(reach.span)) {
        round_brackets(text, reach.parent);
        g_string_insert_c(text, reach.span->value_end, ')');
        g_string_insert_c(text, reach.span->value_start, '(');
        return insert_written(text, path, written, error);
    }
    round_brackets(text, reach.span);
    insert_item(text, reach.span, step.index, written);
    return true;
}

static bool insert_value(GString *text, const Path *path, json_object *value, GError **error)
{
    g_autoptr(GString) written = g_string_new(NULL);
    return conf_write_value(written, value, error) &&
           insert_written(text, path, written->str, error);
}

static bool move_value(GString *text, Path *path, int to, GError **error)
{
    g_auto(Span) file = span_parse(text->str);
    const Reach reach = follow(text, &file, path, path->count);
    if (reach.steps < path->count || !is_list(reach.parent) || to < 0)
        return refuse_path(error);
    g_autofree char *written =
        g_strndup(text->str + reach.span->start, reach.span->value_end - reach.span->start);
    remove_item(text, reach.parent, reach.index);
    path->steps[path->count - 1].index = to;
    return insert_written(text, path, written, error);
}

static bool add_member(GString *text, const Path *path, Reach reach, json_object *value,
                       GError **error)
{
    g_autoptr(GString) written = g_string_new(NULL);
    for (int i = reach.steps; i < path->count; i++) {
        if (!path->steps[i].key || reach.span->bracket != '{')
            return refuse_path(error);
        g_string_append(written, i > reach.steps ? "{ " : "");
        if (!conf_write_key(written, path->steps[i].key, error))
            return false;
    }
    if (!conf_write_value(written, value, error))
        return false;
    for (int i = reach.steps; i < path->count; i++)
        g_string_append(written, i > reach.steps ? " };" : ";");
    append_item(text, reach.span, written->str);
    return true;
}

static bool set_value(GString *text, Path *path, json_object *value, GError **error);

/* Item by item, which keeps the lines and comments between them. */
static bool set_items(GString *text, Path *path, int old_count, json_object *list, GError **error)
{
    const int count = (int)json_object_array_length(list);
    Step *const step = &path->steps[path->count++];
    bool done = true;
    for (int i = 0; done && i < MAX(count, old_count); i++) {
        json_object *const item = json_object_array_get_idx(list, i);
        *step = (Step){.index = MIN(i, count)};
        if (i >= count)
            done = remove_value(text, path);
        else if (i < old_count)
            done = set_value(text, path, item, error);
        else
            done = insert_value(text, path, item, error);
    }
    path->count--;
    return done;
}

static bool set_value(GString *text, Path *path, json_object *value, GError **error)
{
    g_auto(Span) file = span_parse(text->str);
    const Reach reach = follow(text, &file, path, path->count);
    if (reach.steps < path->count)
        return add_member(text, path, reach, value, error);
    const Span *const span = reach.span;
    if (is_list(span) && json_object_is_type(value, json_type_array) && path->count < MAX_STEPS &&
        MAX(span->items->len, json_object_array_length(value)) <= MAX_ITEMS_SET_SINGLY)
        return set_items(text, path, (int)span->items->len, value, error);
    g_autoptr(GString) written = g_string_new(NULL);
    if (!conf_write_value(written, value, error))
        return false;
    round_brackets(text, reach.parent);
    splice(text, span->value_start, span->value_end, written->str);
    return true;
}

static bool read_path(json_object *steps, Path *path)
{
    if (!json_object_is_type(steps, json_type_array) || json_object_array_length(steps) > MAX_STEPS)
        return false;
    path->count = (int)json_object_array_length(steps);
    for (int i = 0; i < path->count; i++) {
        json_object *const step = json_object_array_get_idx(steps, i);
        if (json_object_is_type(step, json_type_string))
            path->steps[i] = (Step){.key = json_object_get_string(step)};
        else if (json_object_is_type(step, json_type_int) && json_object_get_int(step) >= 0)
            path->steps[i] = (Step){.index = json_object_get_int(step)};
        else
            return false;
    }
    return path->count > 0 && path->steps[0].key;
}

static bool apply(GString *text, json_object *edit, GError **error)
{
    Path path;
    json_object *value;
    if (!read_path(json_object_object_get(edit, "path"), &path))
        return refuse_path(error);
    if (json_object_object_get_ex(edit, "set", &value))
        return value ? set_value(text, &path, value, error) : remove_value(text, &path);
    if (json_object_object_get_ex(edit, "insert", &value))
        return insert_value(text, &path, value, error);
    if (json_object_object_get_ex(edit, "move", &value))
        return move_value(text, &path, json_object_get_int(value), error);
    return refuse(error, REFUSAL_INVALID, "An edit needs \"set\", \"insert\" or \"move\".");
}

static bool is_well_formed(const char *name, const char *text, GError **error)
{
    g_autoptr(json_object) values = conf_values(name, text, error);
    return values != NULL;
}

char *conf_edit(const char *name, const char *text, json_object *edits, GError **error)
{
    if (!json_object_is_type(edits, json_type_array) ||
        json_object_array_length(edits) > MAX_EDITS) {
        g_set_error(error, REFUSAL, REFUSAL_INVALID, "Send a list of up to %d edits.", MAX_EDITS);
        return NULL;
    }
    if (!is_well_formed(name, text, error))
        return NULL;
    g_autoptr(GString) edited = g_string_new(text);
    for (size_t i = 0; i < json_object_array_length(edits); i++) {
        if (!apply(edited, json_object_array_get_idx(edits, i), error) ||
            !is_well_formed(name, edited->str, error))
            return NULL;
    }
    return g_string_free(g_steal_pointer(&edited), false);
}
