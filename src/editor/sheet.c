#include "editor/sheet.h"

#include "base/json_text.h"
#include "base/strings.h"
#include "table/csv_layout.h"
#include "table/table.h"

typedef struct {
    json_object *rows;
    int header_line, header;
    int cells;
} Reading;

static bool take_record(void *data, const CsvRecord *record)
{
    Reading *const reading = data;
    json_object *const row = json_object_new_array_ext(MAX(record->field_count, 1));
    for (int i = 0; i < record->field_count; i++)
        json_object_array_add(row, json_object_new_string(record->fields[i]));
    json_object_array_add(reading->rows, row);
    reading->header += record->line < reading->header_line;
    /* The reader leaves off further columns, which saving would then lose. */
    reading->cells +=
        record->field_count > LIMIT_TABLE_COLUMNS ? LIMIT_SHEET_CELLS + 1 : record->field_count;
    return reading->cells <= LIMIT_SHEET_CELLS;
}

json_object *sheet_read(const char *name, const char *text, GError **error)
{
    const CsvLayout layout = csv_layout_find(string_skip_mark(text));
    g_autoptr(json_object) rows = json_object_new_array();
    Reading reading = {rows, .header_line = layout.header_line};
    const int broken =
        csv_records_read(string_skip_mark(text), layout.separator, take_record, &reading);
    if (broken || reading.cells > LIMIT_SHEET_CELLS) {
        if (broken)
            g_set_error(error, REFUSAL, REFUSAL_INVALID,
                        "%s:%d: a quote is never closed. Mend it as text.", name, broken);
        else
            g_set_error(error, REFUSAL, REFUSAL_TOO_LARGE,
                        "%s is past the grid's limit of %d cells or %d columns. Change it in a "
                        "spreadsheet and add it again.",
                        name, LIMIT_SHEET_CELLS, LIMIT_TABLE_COLUMNS);
        return NULL;
    }
    json_object *const sheet = json_object_new_object();
    json_add_integer(sheet, "header", reading.header);
    json_object_object_add(sheet, "rows", g_steal_pointer(&rows));
    return sheet;
}

/* Any mark that could be taken for the separator is quoted, but for a decimal comma. */
static void write_cell(GString *text, const char *cell, char separator)
{
    if (!strpbrk(cell, "\"\r\n;\t|") && !strchr(cell, separator) && *cell != ' ' &&
        !g_str_has_suffix(cell, " ")) {
        g_string_append(text, cell);
        return;
    }
    g_autoptr(GString) doubled = g_string_new(cell);
    g_string_replace(doubled, "\"", "\"\"", 0);
    g_string_append_printf(text, "\"%s\"", doubled->str);
}

char *sheet_write(json_object *rows, const char *old, GError **error)
{
    const char separator = csv_layout_find(string_skip_mark(old)).separator;
    const char *const newline = strstr(old, "\r\n") ? "\r\n" : "\n";
    g_autoptr(GString) text = g_string_new_len(old, string_skip_mark(old) - old);
    bool valid = json_object_is_type(rows, json_type_array);
    for (size_t i = 0; valid && i < json_object_array_length(rows); i++) {
        json_object *const row = json_object_array_get_idx(rows, i);
        valid = json_object_is_type(row, json_type_array);
        for (size_t j = 0; valid && j < json_object_array_length(row); j++) {
            if (j)
                g_string_append_c(text, separator);
            write_cell(text, json_object_get_string(json_object_array_get_idx(row, j)) ?: "",
                       separator);
        }
        g_string_append(text, newline);
    }
    if (!valid)
        g_set_error(error, REFUSAL, REFUSAL_INVALID, "Send the rows as a list of lists.");
    return valid ? g_string_free(g_steal_pointer(&text), false) : NULL;
}
