/* The store as CSV that a spreadsheet opens as it is. */
#pragma once

#include "store/store.h"

typedef enum {
    EXPORT_WINS,
    EXPORT_DAYS,
    EXPORT_HOURS,
} ExportTable;

/* The whole text at once, so that a slow reader of it never keeps the store locked. */
GString *store_export(Store *store, ExportTable table, GError **error);
