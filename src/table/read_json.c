#include "table/read_json.h"

#include "base/error.h"
#include "base/json_text.h"
#include "table/builder.h"

static void add_value(TableBuilder *builder, const char *header, json_object *value);

/* What is nested gets columns of its own: title_0 and title_1, or price_small and price_large. */
static void add_members(TableBuilder *builder, const char *outer, json_object *object)
{
    json_object_object_foreach(object, key, value)
    {
        g_autofree char *header = outer ? g_strconcat(outer, "_", key, NULL) : NULL;
        add_value(builder, header ?: key, value);
    }
}

static void add_value(TableBuilder *builder, const char *header, json_object *value)
{
    if (table_builder_has_failed(builder))
        return;
    const json_type type = json_object_get_type(value);
    if (type == json_type_object) {
        add_members(builder, header, value);
        return;
    }
    if (type == json_type_array) {
        for (size_t i = 0; i < json_object_array_length(value); i++) {
            g_autofree char *inner = g_strdup_printf("%s_%zu", header, i);
            add_value(builder, inner, json_object_array_get_idx(value, i));
        }
        return;
    }
    const int place = table_builder_find_header(builder, header);
    const char *text = json_object_get_string(value) ?: "";
    if (type == json_type_int || type == json_type_double) {
        table_builder_set_number(builder, place, text, json_object_get_double(value));
    } else {
        /* An escape can name half a character. */
        g_autofree char *valid = g_utf8_make_valid(text, -1);
        table_builder_set_typed(builder, place, valid);
    }
}

static json_object *find_rows(json_object *root)
{
    if (!json_object_is_type(root, json_type_object))
        return json_object_is_type(root, json_type_array) ? root : NULL;
    json_object *rows = NULL;
    json_object_object_foreach(root, key, value)
    {
        (void)key;
        if (!json_object_is_type(value, json_type_array))
            continue;
        if (rows)
            return NULL;
        rows = value;
    }
    return rows;
}

Table *table_parse_json(const char *path, const char *text, size_t length, GError **error)
{
    g_autoptr(json_object) root = json_text_parse(path, text, length, error);
    if (!root)
        return NULL;
    json_object *rows = find_rows(root);
    if (!rows) {
        error_set(error, "%s: must be one list of objects, like [{\"name\": \"Tea\"}]", path);
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(TableBuilder) builder = table_builder_new(TABLE_JSON, path, folder);
    for (size_t i = 0; i < json_object_array_length(rows); i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        if (!json_object_is_type(row, json_type_object)) {
            error_set(error, "%s: row %zu must be an object, like {\"name\": \"Tea\"}", path,
                      i + 1);
            return NULL;
        }
        table_builder_add_row(builder, 0);
        add_members(builder, NULL, row);
    }
    return table_builder_end(builder, '.', error);
}
