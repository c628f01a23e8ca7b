#include "base/json_text.h"

#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/strings.h"

#define MAX_DEPTH 100

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_tokener, json_tokener_free)

static int line_at(const char *text, const char *place)
{
    int line = 1;
    for (; text < place && *text; text++)
        line += *text == '\n';
    return line;
}

json_object *json_text_parse(const char *path, const char *text, size_t length, GError **error)
{
    const char *end;
    if (!g_utf8_validate_len(text, length, &end)) {
        error_set(error, "%s: is not JSON in UTF-8; open it in a text editor and save it as UTF-8",
                  path);
        return NULL;
    }
    text = string_skip_mark(text);

    g_autoptr(json_tokener) tokener = json_tokener_new_ex(MAX_DEPTH);
    g_autoptr(json_object) root = json_tokener_parse_ex(tokener, text, -1);
    const enum json_tokener_error fault = json_tokener_get_error(tokener);
    const char *stop = text + json_tokener_get_parse_end(tokener);
    if (root && stop >= end)
        return g_steal_pointer(&root);
    error_set(error, "%s:%d: is not valid JSON (%s)", path, line_at(text, stop),
              root    ? "more follows its end"
              : fault ? json_tokener_error_desc(fault)
                      : "it holds only null");
    return NULL;
}

json_object *json_text_read(const char *path, size_t max_bytes, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, max_bytes, error);
    if (!bytes)
        return NULL;
    return json_text_parse(path, g_bytes_get_data(bytes, NULL) ?: "", g_bytes_get_size(bytes),
                           error);
}

void json_add_text(json_object *object, const char *key, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    json_object_object_add(object, key, valid ? json_object_new_string(valid) : NULL);
}

void json_add_integer(json_object *object, const char *key, int64_t number)
{
    json_object_object_add(object, key, json_object_new_int64(number));
}

void json_add_flag(json_object *object, const char *key, bool flag)
{
    json_object_object_add(object, key, json_object_new_boolean(flag));
}

const char *json_text_of(const json_object *object, const char *key)
{
    return json_object_get_string(json_object_object_get(object, key)) ?: "";
}

int64_t json_integer_of(const json_object *object, const char *key)
{
    return json_object_get_int64(json_object_object_get(object, key));
}

bool json_flag_of(const json_object *object, const char *key)
{
    return json_object_get_boolean(json_object_object_get(object, key));
}
