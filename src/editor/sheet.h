/* A CSV file as rows of texts, for a grid. */
#pragma once

#include "base/json_text.h"
#include "editor/refusal.h"

#define LIMIT_SHEET_CELLS 50000

/* `rows`, and `header`: the index of the row that names the columns. */
json_object *sheet_read(const char *name, const char *text, GError **error);
/* With the separator, line ends and byte order mark of `old`, the text that it replaces. */
char *sheet_write(json_object *rows, const char *old, GError **error);
