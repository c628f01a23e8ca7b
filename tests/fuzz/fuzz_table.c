/* The CSV and JSON readers, and the comparing of a table with the first half of its file. */
#include <math.h>
#include <string.h>

#include "base/limits.h"
#include "table/compare.h"
#include "table/read_csv.h"
#include "table/read_json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Table *parse(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_malloc0(size + 1);
    g_autoptr(GError) error = NULL;
    memcpy(text, data, size);
    Table *table = table_parse_json("a.json", text, size, NULL)
                       ?: table_parse_csv("a.csv", text, size, &error);
    g_assert(table || g_utf8_validate(error->message, -1, NULL));
    return table;
}

static void check_column(const Table *table, const Column *column)
{
    g_autoptr(GError) error = NULL;
    table_check_use(table, (ColumnUse){.name = column->name, .as_number = true}, &error);
    for (int row = 0; row < table->row_count; row++) {
        const Cell *cell = table_cell(table, row, column, row);
        g_assert(g_utf8_validate(cell->text, -1, NULL) && strlen(cell->text) < LIMIT_TEXT_BYTES);
        g_assert(isfinite(value_double(*cell)));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Table) whole = parse(data, size);
    if (!whole)
        return 0;
    for (int i = 0; i < whole->column_count; i++)
        check_column(whole, &whole->columns[i]);
    g_autoptr(Table) half = parse(data, size / 2);
    if (half) {
        table_judge_wholeness(whole, half);
        g_free(table_match_rows(whole, half));
        g_free(table_match_rows(half, whole));
    }
    return 0;
}
