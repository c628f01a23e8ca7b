/* Rows of named cells, from a spreadsheet, a folder or the show itself. Immutable. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "formula/value.h"

#define LIMIT_TABLE_BYTES (16 << 20)
#define LIMIT_TABLE_ROWS 100000
#define LIMIT_TABLE_COLUMNS 256
#define LIMIT_TABLE_CELLS 1000000

/*
 * Its text is never NULL, and is shorter than LIMIT_TEXT_BYTES. It is a number too where a
 * spreadsheet would take it for one: 007, 2,50 €, TRUE.
 */
typedef Value Cell;

static inline bool cell_is_number(const Cell *cell)
{
    return cell->kind != VALUE_TEXT;
}

typedef struct {
    const char *name;  /* as table_column_name gives it */
    bool is_ambiguous; /* two headers come to this name */
    /* Where in a row its cell is, for each language. One that it lacks has the first's place. */
    const int *places;
    int language_count;
} Column;

typedef enum {
    TABLE_WRITTEN, /* in the show */
    TABLE_CSV,
    TABLE_JSON,
    TABLE_FOLDER,
} TableKind;

typedef struct {
    const char *path;   /* what messages call it */
    const char *folder; /* where the paths in its cells start */
    /* `title_0` and `title_1` are here, and so is `title`. An empty table may have none. */
    const Column *columns;
    int column_count;
    const Cell *cells; /* row by row */
    int row_count, cells_per_row;
    const int *lines; /* of each row in its file; 0 where that is not known */

    TableKind kind;
    /* Signs that a CSV was caught half-written. */
    bool lacks_line_end, last_row_is_short;
    char *left_out; /* of a folder: a file whose name is not UTF-8, or NULL */
} Table;

/* Any thread. */
Table *table_ref(Table *table);
void table_unref(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_unref)

/* In lower case, with _ for each run of spaces and punctuation: "Price (£)" gives "price". */
char *table_column_name(const char *header);
/* `name` is as table_column_name gives it. NULL if there is none such. Allocates nothing. */
const Column *table_find_column(const Table *table, const char *name);

/* `row` is from 0. What is not translated reads as in the first language. */
static inline const Cell *table_cell(const Table *table, int row, const Column *column,
                                     int language)
{
    const Cell *const cells = &table->cells[(size_t)row * table->cells_per_row];
    const bool has_language = language > 0 && language < column->language_count;
    const Cell *const cell = &cells[column->places[has_language ? language : 0]];
    return *cell->text ? cell : &cells[column->places[0]];
}

/* "menu.csv:12", or "menu.json: row 3" where lines are not known. */
char *table_describe_row(const Table *table, int row);
/* "name, price and photo" */
char *table_list_columns(const Table *table);

/* A column that a show reads. */
typedef struct {
    const char *name;
    bool as_number;
    const char *written; /* as a formula spells it */
} ColumnUse;

/* Whether a table has what a show reads from it. One with no rows and no header does. */
bool table_check_use(const Table *table, ColumnUse use, GError **error);
