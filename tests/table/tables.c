#include "tables.h"

#include <string.h>

#include "table/read_csv.h"
#include "table/read_json.h"

static Table *parse(const char *name, const char *bytes, size_t length, GError **error)
{
    return (g_str_has_suffix(name, ".json") ? table_parse_json : table_parse_csv)(name, bytes,
                                                                                  length, error);
}

static const char *keep(char *text)
{
    static char *kept;
    g_free(kept);
    return kept = text;
}

Table *tables_parse(const char *name, const char *text)
{
    g_autoptr(GError) error = NULL;
    Table *table = parse(name, text, strlen(text), &error);
    if (!table)
        fail_msg("%s\nin: %s", error->message, text);
    return table;
}

const char *tables_refusal(const char *name, const char *bytes, size_t length)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) table = parse(name, bytes, length, &error);
    assert_null(table);
    return keep(g_strdup(error->message));
}

const Cell *tables_cell(const Table *table, int row, const char *column)
{
    g_autoptr(GError) error = NULL;
    if (!table_check_use(table, (ColumnUse){.name = column}, &error))
        fail_msg("%s", error->message);
    return table_cell(table, row, table_find_column(table, column), 0);
}

const char *tables_spell(const Table *table, const char *columns)
{
    g_auto(GStrv) names = g_strsplit(columns, " ", -1);
    GString *text = g_string_new(NULL);
    for (int row = 0; row < table->row_count; row++) {
        for (int i = 0; names[i]; i++) {
            g_string_append(text, i ? "|" : row ? ";" : "");
            g_string_append(text, tables_cell(table, row, names[i])->text);
        }
    }
    return keep(g_string_free(text, false));
}
