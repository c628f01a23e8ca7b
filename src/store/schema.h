/* The stored format, which docs/promotion.md describes. */
#pragma once

#include <sqlite3.h>

#include "store/store.h"

#define SCHEMA_VERSION 1
#define SCHEMA_APPLICATION_ID 0x44696f72 /* "Dior" */

/* An empty store in memory. */
sqlite3 *schema_new_database(void);
/* Makes an empty store at `path`, whole or not at all, unless something is there already. */
bool schema_create_file(const char *path, GError **error);
