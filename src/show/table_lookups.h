/* What tables add to the names in a formula: cells, counts, and the columns of an object's row. */
#pragma once

#include "show/lookups.h"

/* Whether the row that this scope has gives the name a value. */
bool table_lookups_row_has(const Scope *scope, Name name);
/* Whether the rows of any layer do. */
bool table_lookups_some_row_has(const Loader *loader, Name name);
/* The share of Formula.reads that goes with reading a cell. */
uint64_t table_lookups_reads(const Loader *loader);

/* For a LOOKUP_CELL or a LOOKUP_COUNT. Returns whether it names a table. */
bool table_lookups_resolve(Loader *loader, const Formula *formula, Lookup *lookup);
/* Notes the columns that a name or a member may read. */
void table_lookups_note(const Scope *scope, const Lookup *lookup);

/* Reports a mistake, and returns false. */
bool table_lookups_refuse_cell(const Scope *scope, const Lookup *lookup);
/* The same for an unknown name, unless `counter` is the likelier to have been meant. */
bool table_lookups_refuse_column(const Scope *scope, Name name, const Nearest *counter);
