#include "map/tiled_file.h"

#include "base/error.h"
#include "base/file.h"
#include "base/json_text.h"
#include "base/strings.h"
#include "map/tiled_xml.h"

#define BLANKS " \t\r\n"
/* Each JSON object brings about this many values, at most. */
#define VALUES_PER_ELEMENT 16

static void root_free(gpointer root)
{
    json_object_put(root);
}

void tiled_files_init(TiledFiles *files)
{
    *files = (TiledFiles){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, root_free), NULL};
}

void tiled_files_finish(TiledFiles *files)
{
    g_hash_table_unref(files->roots);
    g_clear_error(&files->error);
}

/*
 * If `text` starts with a list of cells, turns its brackets into quotes, which makes it the CSV of
 * the XML format: json-c would spend 60 bytes on each number. Returns the last character passed.
 */
static char *quote_cells(char *text)
{
    static const char key[] = "\"data\"";
    if (strncmp(text, key, strlen(key)) != 0)
        return text;
    char *open = text + strlen(key);
    open += strspn(open, BLANKS ":");
    if (*open != '[')
        return text;
    char *close = open + 1 + strspn(open + 1, BLANKS "0123456789,.");
    if (*close != ']')
        return text;
    *open = *close = '"';
    return close;
}

static json_object *parse_json(const char *path, char *text, GError **error)
{
    size_t weight = 0;
    for (char *at = text; *at; at++) {
        at = quote_cells(at);
        weight += *at == '{' ? VALUES_PER_ELEMENT : *at == ',' || *at == '[';
    }
    if (weight > (size_t)2 * VALUES_PER_ELEMENT * TILED_MAX_ELEMENTS) {
        error_set(error, "%s: holds more than the limit of %d elements", path, TILED_MAX_ELEMENTS);
        return NULL;
    }
    return json_text_parse(path, text, strlen(text), error);
}

static json_object *parse_file(const char *path, GError **error)
{
    GBytes *bytes = file_read(path, TILED_MAX_FILE_BYTES, error);
    if (!bytes)
        return NULL;
    gsize size;
    g_autofree char *data = g_bytes_unref_to_data(bytes, &size);
    if (size == 0 || strlen(data) < size) {
        error_set(error, "%s: %s", path,
                  size ? "is not UTF-8 text; save it as UTF-8, in Tiled's TMX or JSON format"
                       : "is empty");
        return NULL;
    }
    char *text = string_skip_mark(data);
    const char first = text[strspn(text, BLANKS)];
    if (first == '<')
        return tiled_xml_parse(path, text, error);
    if (first == '{')
        return parse_json(path, text, error);
    error_set(error, "%s: is in neither of Tiled's formats, XML (TMX) and JSON", path);
    return NULL;
}

TiledNode tiled_load(TiledFiles *files, const char *path, const char *type)
{
    if (!files->error && !g_hash_table_contains(files->roots, path)) {
        json_object *root = parse_file(path, &files->error);
        if (root)
            g_hash_table_insert(files->roots, g_strdup(path), root);
    }
    gpointer kept_path = NULL;
    gpointer root = NULL;
    g_hash_table_lookup_extended(files->roots, path, &kept_path, &root);
    const TiledNode node = {root, kept_path, files};
    const char *found = tiled_text(node, "type", type);
    if (g_ascii_strcasecmp(found, type) != 0)
        tiled_fail(node, "this is a %.40s file, where a Tiled %s is needed", found, type);
    return node;
}

bool tiled_fail(TiledNode node, const char *format, ...)
{
    if (tiled_failed(node))
        return false;
    g_autoptr(GString) message = g_string_new(node.path);
    const char *line = tiled_text(node, TILED_LINE_KEY, NULL);
    const char *name = tiled_text(node, "name", NULL);
    if (line)
        g_string_append_printf(message, ":%.10s", line);
    if (name)
        g_string_append_printf(message, ": \"%.80s\"", name);
    g_string_append(message, ": ");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(message, format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(message->str, -1);
    return error_set(&node.files->error, "%s", valid);
}

TiledNode tiled_child(TiledNode node, const char *key)
{
    node.json = json_object_object_get(node.json, key);
    return node;
}

size_t tiled_count(TiledNode list)
{
    return json_object_is_type(list.json, json_type_array) ? json_object_array_length(list.json)
                                                           : 0;
}

TiledNode tiled_item(TiledNode list, size_t index)
{
    list.json = json_object_array_get_idx(list.json, index);
    return list;
}

const char *tiled_text(TiledNode node, const char *key, const char *fallback)
{
    const char *text = json_object_get_string(tiled_child(node, key).json);
    return text && *text ? text : fallback;
}

double tiled_number(TiledNode node, const char *key, double fallback, double min, double max)
{
    const char *text = tiled_text(node, key, NULL);
    if (!text)
        return fallback;
    char *end;
    const double value = g_ascii_strtod(text, &end);
    if (end > text && end[strspn(end, BLANKS)] == '\0' && value >= min && value <= max)
        return value;
    tiled_fail(node, "%s is \"%.40s\", but must be a number from %.0f to %.0f", key, text, min,
               max);
    return fallback;
}

int tiled_int(TiledNode node, const char *key, int fallback, int min, int max)
{
    const double value = tiled_number(node, key, fallback, min, max);
    if (value != floor(value))
        tiled_fail(node, "%s is %g, but must be a whole number", key, value);
    return (int)value;
}

bool tiled_flag(TiledNode node, const char *key, bool fallback)
{
    if (!tiled_text(node, key, NULL))
        return fallback;
    return tiled_word(node, key, TILED_WORDS("false", "true", "0", "1")) % 2;
}

/* Unlike a show's colours, Tiled's put the alpha first, and may leave out the "#". */
Color tiled_color(TiledNode node, const char *key, Color fallback)
{
    const char *text = tiled_text(node, key, NULL);
    if (!text)
        return fallback;
    const char *digits = text + (*text == '#');
    const size_t length = strlen(digits);
    guint64 value;
    if ((length == 6 || length == 8) &&
        g_ascii_string_to_unsigned(digits, 16, 0, UINT32_MAX, &value, NULL))
        return (Color)value | (length == 6 ? COLOR_BLACK : 0);
    tiled_fail(node, "%s is \"%.40s\", but must be #rrggbb or #aarrggbb", key, text);
    return fallback;
}

int tiled_word(TiledNode node, const char *key, const char *const *words)
{
    const char *text = tiled_text(node, key, words[0]);
    for (int i = 0; words[i]; i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return i;
    }
    g_autofree char *allowed = g_strjoinv(", ", (char **)words);
    tiled_fail(node, "%s \"%.40s\" is not supported; use %s%s", key, text,
               words[1] ? "one of " : "", allowed);
    return 0;
}

char *tiled_path(TiledNode node, const char *key)
{
    const char *text = tiled_text(node, key, NULL);
    if (!text)
        return NULL;
    g_autofree char *name = g_strdelimit(g_strdup(text), "\\", '/');
    if (g_path_is_absolute(name))
        return g_steal_pointer(&name);
    g_autofree char *folder = g_path_get_dirname(node.path);
    return g_build_filename(folder, name, NULL);
}
