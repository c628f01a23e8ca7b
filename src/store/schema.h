/* The stored format, which docs/promotion.md describes. */
#pragma once

#include <sqlite3.h>

#include "store/store.h"

#define SCHEMA_VERSION 2
#define SCHEMA_APPLICATION_ID 0x44696f72 /* "Dior" */

/* An empty store in memory. */
sqlite3 *schema_new_database(void);
/* Makes an empty store at `path`, whole or not at all, unless something is there already. */
bool schema_create_file(const char *path, GError **error);
/* For a file that root has made in the service's folder. SQLite does the same for journals. */
bool schema_give_to_service(const char *path, GError **error);
/* Brings a store of `version` up to date, inside the caller's transaction. False: ask SQLite. */
bool schema_upgrade(sqlite3 *database, int version);
