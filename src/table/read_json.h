/* JSON: a list of objects, alone or as the one list in an object. */
#pragma once

#include "table/table.h"

/* A NUL must follow the `length` bytes. Errors begin with the path. */
Table *table_parse_json(const char *path, const char *text, size_t length, GError **error);
