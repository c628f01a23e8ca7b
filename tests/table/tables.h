/* Tables from text, and as text, for tests to compare. */
#pragma once

#include "../support/support.h"

#include "table/table.h"

/* These fail the test if the table cannot be read. `name` decides the format. */
Table *tables_parse(const char *name, const char *text);
/* The message of one that must not be readable. It lives until the next call. */
const char *tables_refusal(const char *name, const char *bytes, size_t length);

/* The cells of some columns, such as "name price", as "Tea|2;Cake|3". Until the next call. */
const char *tables_spell(const Table *table, const char *columns);
const Cell *tables_cell(const Table *table, int row, const char *column);
