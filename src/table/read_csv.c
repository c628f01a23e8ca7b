#include "table/read_csv.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/strings.h"
#include "table/builder.h"
#include "table/csv_layout.h"

#define HOW_TO_SAVE "in the spreadsheet, choose Save As and then \"CSV UTF-8\""

typedef struct {
    TableBuilder *builder;
    int header_line;
    int header_fields, header_extent;
    int last_fields;   /* of the newest row */
    int overfull_line; /* of a row with more cells than the header */
} Reader;

static bool check_is_text(const char *path, const char *text, size_t length, GError **error)
{
    if (g_str_has_prefix(text, "PK\3\4") || g_str_has_prefix(text, "\xd0\xcf\x11\xe0"))
        return error_set(error, "%s: is a workbook, not a CSV; " HOW_TO_SAVE, path);
    if (g_str_has_prefix(text, "{\\rtf") || g_str_has_prefix(text, "```") ||
        g_str_has_prefix(text, "<!") || g_str_has_prefix(text, "<?xml"))
        return error_set(error, "%s:1: starts with markup, so it is not a plain CSV; " HOW_TO_SAVE,
                         path);
    const char *end;
    if (g_utf8_validate_len(text, length, &end))
        return true;
    int line = 1;
    for (; text < end; text++)
        line += *text == '\n';
    return error_set(error, "%s:%d: is not UTF-8 text%s; " HOW_TO_SAVE, path, line,
                     *end ? "" : ", as it holds a NUL");
}

static bool take_record(void *data, const CsvRecord *record)
{
    Reader *reader = data;
    const int extent = csv_record_extent(record);
    if (record->line < reader->header_line || extent == 0)
        return true;
    if (record->line == reader->header_line) {
        reader->header_fields = reader->last_fields = record->field_count;
        reader->header_extent = extent;
        for (int i = 0; i < extent; i++)
            table_builder_add_header(reader->builder, record->fields[i]);
    } else if (extent > reader->header_fields) {
        reader->overfull_line = record->line;
    } else if (csv_record_extent(
                   &(CsvRecord){0, record->fields, MIN(extent, reader->header_extent)})) {
        /* What stands beside the table, under no header, is somebody's note. */
        reader->last_fields = record->field_count;
        table_builder_add_row(reader->builder, record->line);
        for (int i = 0; i < MIN(extent, reader->header_extent); i++)
            table_builder_set_typed(reader->builder, i, record->fields[i]);
    }
    return !reader->overfull_line && !table_builder_has_failed(reader->builder);
}

static bool is_sum_of_column(const Table *table, int place)
{
    const Cell *last = &table->cells[(table->row_count - 1) * table->cells_per_row + place];
    double sum = 0;
    for (const Cell *cell = &table->cells[place]; cell < last; cell += table->cells_per_row)
        sum += value_double(*cell);
    return sum != 0 && fabs(sum - value_double(*last)) < 0.005;
}

/* Reports end in a line that says "Total" and adds up a column. */
static bool ends_in_total(const Table *table)
{
    bool says_so = false, adds_up = false;
    for (int i = 0; table->row_count > 1 && i < table->cells_per_row; i++) {
        const Cell *cell = &table->cells[(table->row_count - 1) * table->cells_per_row + i];
        g_autofree char *word = table_column_name(cell->text);
        says_so |= g_strv_contains((const char *[]){"total", "totals", "grand_total", NULL}, word);
        adds_up |= is_sum_of_column(table, i);
    }
    return says_so && adds_up;
}

Table *table_parse_csv(const char *path, const char *text, size_t length, GError **error)
{
    if (!check_is_text(path, text, length, error))
        return NULL;
    const bool lacks_line_end = length == 0 || !strchr("\r\n", text[length - 1]);
    text = string_skip_mark(text);

    const CsvLayout layout = csv_layout_find(text);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(TableBuilder) builder = table_builder_new(TABLE_CSV, path, folder);
    Reader reader = {builder, .header_line = layout.header_line ?: G_MAXINT};
    const int broken_line = csv_records_read(text, layout.separator, take_record, &reader);
    if (broken_line) {
        error_set(error,
                  "%s:%d: a cell that starts with a quote does not end with one; close it, and "
                  "write each quote inside it twice",
                  path, broken_line);
        return NULL;
    }
    if (reader.overfull_line) {
        error_set(error,
                  "%s:%d: has more cells than the header on line %d; give each column a header, "
                  "and put quotes round a cell that holds \"%c\"",
                  path, reader.overfull_line, layout.header_line, layout.separator);
        return NULL;
    }

    const char usual_mark = layout.separator == ';' ? ',' : layout.separator == '\t' ? '\0' : '.';
    Table *table = table_builder_end(builder, usual_mark, error);
    if (!table)
        return NULL;
    table->row_count -= ends_in_total(table);
    table->lacks_line_end = lacks_line_end;
    table->last_row_is_short = reader.last_fields < reader.header_extent;
    return table;
}
