#include "table/builder.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/limits.h"
#include "table/number.h"

#define STRING_BLOCK_BYTES (64 << 10)

/* In one reference-counted block. */
typedef struct {
    Table table;
    GStringChunk *strings;
    GArray *columns, *lines;
    Cell *cells;
} OwnedTable;

typedef struct {
    Cell cell;
    int row;
    uint16_t place;
    bool is_ambiguous;
} PlacedCell;

struct TableBuilder {
    OwnedTable *owned;
    GHashTable *places; /* by header as written, plus 1 */
    GArray *placed;     /* PlacedCell: a row's width is not known until the end */
    int comma_lead;     /* how many more cells show a decimal comma than a decimal point */
    GError *error;
};

static void clear_table(void *block)
{
    OwnedTable *owned = block;
    for (guint i = 0; i < owned->columns->len; i++)
        g_free((int *)g_array_index(owned->columns, Column, i).places);
    g_array_unref(owned->columns);
    g_array_unref(owned->lines);
    g_string_chunk_free(owned->strings);
    g_free(owned->cells);
    g_free(owned->table.left_out);
}

Table *table_ref(Table *table)
{
    return g_atomic_rc_box_acquire(table);
}

void table_unref(Table *table)
{
    if (table)
        g_atomic_rc_box_release_full(table, clear_table);
}

TableBuilder *table_builder_new(TableKind kind, const char *path, const char *folder)
{
    OwnedTable *owned = g_atomic_rc_box_new0(OwnedTable);
    owned->strings = g_string_chunk_new(STRING_BLOCK_BYTES);
    owned->columns = g_array_new(false, false, sizeof(Column));
    owned->lines = g_array_new(false, false, sizeof(int));
    owned->table.kind = kind;
    owned->table.path = g_string_chunk_insert(owned->strings, path);
    owned->table.folder = g_string_chunk_insert(owned->strings, folder);

    TableBuilder *builder = g_new0(TableBuilder, 1);
    builder->owned = owned;
    builder->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    builder->placed = g_array_new(false, false, sizeof(PlacedCell));
    return builder;
}

void table_builder_free(TableBuilder *builder)
{
    if (!builder)
        return;
    table_unref(&builder->owned->table);
    g_hash_table_unref(builder->places);
    g_array_unref(builder->placed);
    g_clear_error(&builder->error);
    g_free(builder);
}

bool table_builder_has_failed(const TableBuilder *builder)
{
    return builder->error != NULL;
}

static void check_limit(TableBuilder *builder, int count, int limit, const char *what)
{
    if (count > limit && !builder->error)
        error_set(&builder->error, "%s: is past the limit of %d %s; keep only what the show needs",
                  builder->owned->table.path, limit, what);
}

static void check_size(TableBuilder *builder)
{
    const Table *table = &builder->owned->table;
    check_limit(builder, table->cells_per_row, LIMIT_TABLE_COLUMNS, "columns");
    check_limit(builder, table->row_count, LIMIT_TABLE_ROWS, "rows");
    check_limit(builder, table->row_count * table->cells_per_row, LIMIT_TABLE_CELLS, "cells");
}

static Column *add_column(OwnedTable *owned, const char *name, int place)
{
    const Column column = {g_string_chunk_insert(owned->strings, name), false,
                           g_memdup2(&place, sizeof place), 1};
    g_array_append_val(owned->columns, column);
    owned->table.columns = (const Column *)owned->columns->data;
    return &g_array_index(owned->columns, Column, owned->table.column_count++);
}

int table_builder_add_header(TableBuilder *builder, const char *header)
{
    if (builder->error)
        return 0;
    Table *table = &builder->owned->table;
    g_autofree char *name = table_column_name(header);
    Column *twin = (Column *)table_find_column(table, name);
    if (twin)
        twin->is_ambiguous = true;
    else if (*name)
        add_column(builder->owned, name, table->cells_per_row);
    table->cells_per_row++;
    check_size(builder);
    return table->cells_per_row - 1;
}

int table_builder_find_header(TableBuilder *builder, const char *header)
{
    const int known = GPOINTER_TO_INT(g_hash_table_lookup(builder->places, header));
    if (known)
        return known - 1;
    g_autofree char *name = table_column_name(header);
    const Column *column = table_find_column(&builder->owned->table, name);
    const int place = column ? column->places[0] : table_builder_add_header(builder, header);
    g_hash_table_insert(builder->places, g_strdup(header), GINT_TO_POINTER(place + 1));
    return place;
}

void table_builder_add_row(TableBuilder *builder, int line)
{
    if (builder->error)
        return;
    OwnedTable *owned = builder->owned;
    g_array_append_val(owned->lines, line);
    owned->table.lines = (const int *)owned->lines->data;
    owned->table.row_count++;
    check_size(builder);
}

/* Returns NULL if there is nothing to keep. */
static PlacedCell *place_cell(TableBuilder *builder, int place, Cell cell)
{
    const Table *table = &builder->owned->table;
    if (builder->error || !*cell.text)
        return NULL;
    if (strlen(cell.text) >= LIMIT_TEXT_BYTES) {
        g_autofree char *where = table_describe_row(table, table->row_count - 1);
        error_set(&builder->error, "%s: a cell is past the limit of %d bytes; shorten it", where,
                  LIMIT_TEXT_BYTES - 1);
        return NULL;
    }
    cell.text = g_string_chunk_insert(builder->owned->strings, cell.text);
    const PlacedCell placed = {cell, table->row_count - 1, (uint16_t)place, false};
    g_array_append_val(builder->placed, placed);
    return &g_array_index(builder->placed, PlacedCell, builder->placed->len - 1);
}

/* A double would round a long code into its neighbours. */
static Cell number_cell(const char *text, double number)
{
    Cell cell = fabs(number) < 0x1p53 ? value_number(number) : value_written(text, '.');
    cell.text = text;
    return cell;
}

void table_builder_set_text(TableBuilder *builder, int place, const char *text)
{
    place_cell(builder, place, value_text(text));
}

void table_builder_set_number(TableBuilder *builder, int place, const char *text, double number)
{
    place_cell(builder, place, number_cell(text, number));
}

/* Trims it, and gives it Unix line ends. */
static void tidy(char *text)
{
    char *to = g_strstrip(text);
    for (const char *at = text; *at; at++) {
        if (at[0] != '\r' || at[1] != '\n')
            *to++ = *at == '\r' ? '\n' : *at;
    }
    *to = '\0';
}

void table_builder_set_typed(TableBuilder *builder, int place, const char *text)
{
    /* macOS stores an accent apart from its letter, which would make equal words differ. */
    const bool composes = !g_str_is_ascii(text) && strlen(text) < LIMIT_TEXT_BYTES;
    g_autofree char *composed = composes ? g_utf8_normalize(text, -1, G_NORMALIZE_NFC) : NULL;
    PlacedCell *placed = place_cell(builder, place, value_text(composed ?: text));
    if (!placed)
        return;
    tidy((char *)placed->cell.text);
    CellNumber number;
    if (!cell_number_parse(placed->cell.text, '.', &number))
        return;
    placed->cell = number_cell(placed->cell.text, number.value);
    placed->is_ambiguous = number.is_ambiguous;
    builder->comma_lead += (number.decimal_mark == ',') - (number.decimal_mark == '.');
}

static void fill_cells(TableBuilder *builder, char usual_mark)
{
    OwnedTable *owned = builder->owned;
    const int width = owned->table.cells_per_row, count = owned->table.row_count * width;
    if (builder->comma_lead)
        usual_mark = builder->comma_lead > 0 ? ',' : '.';
    owned->table.cells = owned->cells = g_new(Cell, count + 1);
    for (int i = 0; i < count; i++)
        owned->cells[i] = value_text("");
    for (guint i = 0; i < builder->placed->len; i++) {
        const PlacedCell *placed = &g_array_index(builder->placed, PlacedCell, i);
        Cell *cell = &owned->cells[placed->row * width + placed->place];
        *cell = placed->cell;
        CellNumber number;
        if (placed->is_ambiguous && cell_number_parse(cell->text, usual_mark, &number))
            *cell = usual_mark ? number_cell(cell->text, number.value) : value_text(cell->text);
    }
}

/* Makes `stem` the column of stem_0, stem_1 and so on, of which `first` is the first. */
static void join_languages(OwnedTable *owned, const char *stem, Column first)
{
    int *places = g_new(int, LIMIT_TABLE_COLUMNS);
    int count = 0;
    for (int language = 0; language < LIMIT_TABLE_COLUMNS; language++) {
        g_autofree char *name = g_strdup_printf("%s_%d", stem, language);
        const Column *column = table_find_column(&owned->table, name);
        places[language] = (column ?: &first)->places[0];
        first.is_ambiguous |= column && column->is_ambiguous;
        count = column ? language + 1 : count;
    }
    Column *joined = (Column *)table_find_column(&owned->table, stem);
    /* A row that is not translated may have its one text under the plain name. */
    for (int row = 0; joined && row < owned->table.row_count; row++) {
        Cell *cells = &owned->cells[row * owned->table.cells_per_row];
        if (!*cells[places[0]].text)
            cells[places[0]] = cells[joined->places[0]];
    }
    joined = joined ?: add_column(owned, stem, 0);
    g_free((int *)joined->places);
    *joined = (Column){joined->name, first.is_ambiguous, places, count};
}

Table *table_builder_end(TableBuilder *builder, char usual_mark, GError **error)
{
    if (builder->error) {
        g_propagate_error(error, g_error_copy(builder->error));
        return NULL;
    }
    Table *table = &builder->owned->table;
    fill_cells(builder, usual_mark);
    for (int i = 0, written = table->column_count; i < written; i++) {
        const Column column = table->columns[i];
        if (!g_str_has_suffix(column.name, "_0"))
            continue;
        g_autofree char *stem = g_strndup(column.name, strlen(column.name) - strlen("_0"));
        join_languages(builder->owned, stem, column);
    }
    return table_ref(table);
}
