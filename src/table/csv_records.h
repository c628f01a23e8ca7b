/* A CSV's lines and fields, before anything is made of them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int line;
    char **fields; /* they last only for the call */
    int field_count;
} CsvRecord;

/* Returns whether to go on. */
typedef bool CsvRecordHandler(void *data, const CsvRecord *record);

/*
 * Hands over each record, though not empty lines. `text` is UTF-8. Fields past
 * LIMIT_TABLE_COLUMNS + 1 are left off. Returns 0, or the line of a record whose quotes are wrong.
 */
int csv_records_read(const char *text, char separator, CsvRecordHandler *handler, void *data);
