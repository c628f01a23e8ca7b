/* What a person sees at a glance in a CSV: what parts its cells, and which line is the header. */
#pragma once

#include "table/csv_records.h"

typedef struct {
    char separator;
    int header_line; /* 0 if the file is blank */
} CsvLayout;

/* Looks only at the first records. */
CsvLayout csv_layout_find(const char *text);

/* How many of its fields there are up to the last that is not blank. */
int csv_record_extent(const CsvRecord *record);
