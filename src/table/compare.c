#include "table/compare.h"

#include <string.h>

/* The same columns in two tables. */
typedef struct {
    const Table *tables[2];
    int places[2][LIMIT_TABLE_COLUMNS];
    int count;
} Shared;

enum {
    BEFORE,
    NOW,
};

static const Cell *cell_of(const Shared *shared, int side, int row, int column)
{
    const Table *table = shared->tables[side];
    return &table->cells[row * table->cells_per_row + shared->places[side][column]];
}

/* With `name`, only that column. */
static Shared share_columns(const Table *before, const Table *now, const char *name)
{
    Shared shared = {.tables = {before, now}};
    for (int i = 0; i < now->column_count && shared.count < LIMIT_TABLE_COLUMNS; i++) {
        const Column *column = &now->columns[i];
        const Column *earlier = table_find_column(before, column->name);
        if (!earlier || (name && strcmp(name, column->name) != 0))
            continue;
        shared.places[BEFORE][shared.count] = earlier->places[0];
        shared.places[NOW][shared.count++] = column->places[0];
    }
    return shared;
}

static char *join_cells(const Shared *shared, int side, int row)
{
    GString *joined = g_string_new(NULL);
    for (int i = 0; i < shared->count; i++)
        g_string_append_c(g_string_append(joined, cell_of(shared, side, row, i)->text), '\xff');
    return g_string_free(joined, false);
}

/* Pairs the rows that are still free and agree in these columns. Twins pair off in order. */
static void pair_rows(const Shared *shared, int *matches, bool *is_taken)
{
    const int count = shared->tables[BEFORE]->row_count;
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree int *nexts = g_new(int, count + 1); /* the next twin; all rows here are plus 1 */
    for (int row = count - 1; row >= 0 && shared->count; row--) {
        if (is_taken[row])
            continue;
        char *key = join_cells(shared, BEFORE, row);
        nexts[row] = GPOINTER_TO_INT(g_hash_table_lookup(firsts, key));
        g_hash_table_insert(firsts, key, GINT_TO_POINTER(row + 1));
    }
    for (int row = 0; row < shared->tables[NOW]->row_count; row++) {
        if (matches[row] >= 0)
            continue;
        char *key = join_cells(shared, NOW, row);
        const int match = GPOINTER_TO_INT(g_hash_table_lookup(firsts, key)) - 1;
        g_hash_table_insert(firsts, key, GINT_TO_POINTER(match < 0 ? 0 : nexts[match]));
        matches[row] = match;
        if (match >= 0)
            is_taken[match] = true;
    }
}

static bool is_unique(const Table *table, const Column *column)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (int row = 0; row < table->row_count; row++) {
        if (!g_hash_table_add(seen, (char *)table_cell(table, row, column, 0)->text))
            return false;
    }
    return true;
}

/* `table` has rows. NULL if it has no columns. */
static const char *find_key(const Table *table)
{
    if (table_find_column(table, "id"))
        return "id";
    for (int numbers = 0; numbers <= 1; numbers++) {
        for (int i = 0; i < table->column_count; i++) {
            const Column *column = &table->columns[i];
            if (cell_is_number(table_cell(table, 0, column, 0)) == numbers &&
                is_unique(table, column))
                return column->name;
        }
    }
    return table->column_count ? table->columns[0].name : NULL;
}

int *table_match_rows(const Table *before, const Table *now)
{
    int *matches = g_new0(int, now->row_count + 1);
    g_autofree bool *is_taken = g_new0(bool, before->row_count + 1);
    for (int row = 0; row < now->row_count; row++)
        matches[row] = -1;
    if (before->row_count == 0)
        return matches;
    const Shared all = share_columns(before, now, NULL);
    const Shared key = share_columns(before, now, find_key(before));
    pair_rows(&all, matches, is_taken);
    pair_rows(&key, matches, is_taken);
    return matches;
}

static bool rows_agree(const Shared *shared, int before_row, int now_row)
{
    g_autofree char *before = join_cells(shared, BEFORE, before_row);
    g_autofree char *now = join_cells(shared, NOW, now_row);
    return strcmp(before, now) == 0;
}

/* Whether it stops part of the way through a row that it used to have. */
static bool stops_inside_row(const Table *before, const Table *now)
{
    const int last = now->row_count - 1;
    if (last < 0)
        return true;
    if (last >= before->row_count || before->cells_per_row != now->cells_per_row)
        return false;
    const Cell *old = &before->cells[last * now->cells_per_row];
    const Cell *new = &now->cells[last * now->cells_per_row];
    const int end = now->cells_per_row - 1;
    const bool is_start_of_old =
        g_str_has_prefix(old[end].text, new[end].text) && strcmp(old[end].text, new[end].text) != 0;
    const Shared all = share_columns(before, now, NULL);
    return g_str_has_prefix(old->text, new->text) && !rows_agree(&all, last, last) &&
           (is_start_of_old || now->row_count < before->row_count);
}

TableWholeness table_judge_wholeness(const Table *before, const Table *now)
{
    /* JSON marks its own end, and a folder may be emptied to be filled again. */
    if (now->kind == TABLE_JSON || before->row_count == 0)
        return TABLE_LOOKS_WHOLE;
    if (now->kind == TABLE_FOLDER)
        return now->row_count ? TABLE_LOOKS_WHOLE : TABLE_MAY_BE_CUT;

    const bool lost_line_end = now->lacks_line_end && !before->lacks_line_end;
    const bool became_short = now->last_row_is_short && !before->last_row_is_short;
    if (now->column_count == 0 || (now->lacks_line_end && became_short) ||
        (lost_line_end && stops_inside_row(before, now)))
        return TABLE_IS_CUT;
    if (lost_line_end || now->row_count == 0)
        return TABLE_MAY_BE_CUT;
    if (now->row_count >= before->row_count)
        return TABLE_LOOKS_WHOLE;
    const Shared key = share_columns(before, now, find_key(before));
    return rows_agree(&key, before->row_count - 1, now->row_count - 1) ? TABLE_LOOKS_WHOLE
                                                                       : TABLE_MAY_BE_CUT;
}
