/* CSV as spreadsheets and tills save it. */
#pragma once

#include "table/table.h"

/* A NUL must follow the `length` bytes. Errors begin with the path, and the line if there is one.
 */
Table *table_parse_csv(const char *path, const char *text, size_t length, GError **error);
