/* The store as CSV that a spreadsheet opens as it is. */
#pragma once

#include "store/store.h"

typedef enum {
    EXPORT_WINS,
    EXPORT_DAYS,
    EXPORT_HOURS,
} ExportTable;

/* "wins", "days" or "hours", in any letter case. */
bool export_table_parse(const char *name, ExportTable *table);

/*
 * The whole group's rows, or else sets `caveat` (store/group.h). The store is not locked while `fd`
 * is written, so a slow reader holds up no draw.
 */
bool store_export(Store *store, ExportTable table, int fd, char **caveat, GError **error);
