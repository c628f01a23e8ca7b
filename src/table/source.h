/* Where a table is read from: a CSV or JSON file, or the files in a folder. Any thread. */
#pragma once

#include "table/table.h"

typedef struct {
    const char *path; /* of the file, or of the folder */
    /* For a folder: which of its files, and the folder that the `file` column starts from. */
    const char *pattern, *base;
    const char *prefix; /* from `base` to the folder */
} TableSource;

/* Errors begin with the path. */
Table *table_source_read(const TableSource *source, GError **error);

/* It changes whenever what would be read does. Take it before reading. */
uint64_t table_source_fingerprint(const TableSource *source);

/* Whether a file of that name, in the source's folder, is or belongs to the table. */
bool table_source_includes(const TableSource *source, const char *name);

/* The files and folders that some tables were to be read from, and how each was then. */
typedef GHashTable TableStamps;

TableStamps *table_stamps_new(void);
void table_stamps_add(TableStamps *stamps, const char *path);
/* Whether any has changed since it was added, or since this was last asked. */
bool table_stamps_refresh(TableStamps *stamps);
