#include "table/table.h"

#include <string.h>

#include "base/error.h"

#define COLUMNS_LISTED 20

char *table_column_name(const char *header)
{
    g_autofree char *plain = g_utf8_normalize(header, -1, G_NORMALIZE_NFC);
    g_autofree char *lower = g_utf8_strdown(plain ?: "", -1);
    GString *name = g_string_new(NULL);
    bool in_gap = false;
    for (const char *at = lower; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        const bool counts = g_unichar_isalnum(letter) || g_unichar_ismark(letter);
        if (counts && in_gap && name->len)
            g_string_append_c(name, '_');
        if (counts)
            g_string_append_unichar(name, letter);
        in_gap = !counts;
    }
    return g_string_free(name, false);
}

const Column *table_find_column(const Table *table, const char *name)
{
    for (int i = 0; i < table->column_count; i++) {
        if (strcmp(table->columns[i].name, name) == 0)
            return &table->columns[i];
    }
    return NULL;
}

char *table_describe_row(const Table *table, int row)
{
    return table->lines[row] ? g_strdup_printf("%s:%d", table->path, table->lines[row])
                             : g_strdup_printf("%s: row %d", table->path, row + 1);
}

char *table_list_columns(const Table *table)
{
    GString *list = g_string_new(table->column_count ? NULL : "none");
    const int count = MIN(table->column_count, COLUMNS_LISTED);
    for (int i = 0; i < count; i++) {
        const char *joint = i == table->column_count - 1 ? " and " : ", ";
        g_string_append_printf(list, "%s%s", i ? joint : "", table->columns[i].name);
    }
    if (count < table->column_count)
        g_string_append(list, " and more");
    return g_string_free(list, false);
}

static bool check_numbers(const Table *table, const Column *column, GError **error)
{
    for (int row = 0; row < table->row_count; row++) {
        for (int language = 0; language < column->language_count; language++) {
            const Cell *cell = table_cell(table, row, column, language);
            if (cell_is_number(cell) || !*cell->text)
                continue;
            g_autofree char *where = table_describe_row(table, row);
            g_autofree char *start =
                g_utf8_substring(cell->text, 0, MIN(g_utf8_strlen(cell->text, -1), 40));
            return error_set(error,
                             "%s: the show reads \"%s\" as a number, but here it is \"%s\"; write "
                             "a plain number like 1234.5, or leave the cell empty",
                             where, column->name, start);
        }
    }
    return true;
}

bool table_check_use(const Table *table, ColumnUse use, GError **error)
{
    const Column *column = table_find_column(table, use.name);
    if (table->column_count == 0 && table->row_count == 0)
        return true;
    if (!column) {
        g_autofree char *columns = table_list_columns(table);
        return error_set(error, "%s: has no column \"%s\", which the show reads; it has %s",
                         table->path, use.name, columns);
    }
    if (column->is_ambiguous)
        return error_set(error, "%s: two headers both read as \"%s\"; rename one", table->path,
                         use.name);
    return !use.as_number || check_numbers(table, column, error);
}
