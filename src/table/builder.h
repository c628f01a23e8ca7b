/* Makes a Table, cell by cell. The first mistake is kept, and what follows it is ignored. */
#pragma once

#include "table/table.h"

typedef struct TableBuilder TableBuilder;

/* See the fields of Table with these names. */
TableBuilder *table_builder_new(TableKind kind, const char *path, const char *folder);
void table_builder_free(TableBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableBuilder, table_builder_free)

bool table_builder_has_failed(const TableBuilder *builder);

/* These return a place in the row. A header with no letters in it takes up one, but has no name. */
int table_builder_add_header(TableBuilder *builder, const char *header);
/* For rows that name their own cells: the place that has that header, which is added if new. */
int table_builder_find_header(TableBuilder *builder, const char *header);

/* `line` is 0 if it is not known. */
void table_builder_add_row(TableBuilder *builder, int line);
/* These set a cell of the newest row. What people typed is tidied, and may be a number. */
void table_builder_set_typed(TableBuilder *builder, int place, const char *text);
void table_builder_set_text(TableBuilder *builder, int place, const char *text);
void table_builder_set_number(TableBuilder *builder, int place, const char *text, double number);

/*
 * `usual_mark` is the decimal mark to assume for the likes of 1,234 where no other cell shows it;
 * with 0, those are not numbers. Call it once.
 */
Table *table_builder_end(TableBuilder *builder, char usual_mark, GError **error);
