#include "table/csv_layout.h"

#include <string.h>

#include "table/number.h"

#define SAMPLE_ROWS 40
/* For a file of one column: no text holds this. */
#define NO_SEPARATOR '\x1f'

typedef struct {
    int line;
    int field_count;
    int filled; /* cells that are not blank */
    bool has_number;
    bool is_remark; /* "# Exported..." or "Date:" */
} RowShape;

/* The first rows that are not blank. */
typedef struct {
    RowShape rows[SAMPLE_ROWS];
    int count;
} Sample;

static bool is_blank(const char *field)
{
    return !field[strspn(field, " \t\r\n")];
}

int csv_record_extent(const CsvRecord *record)
{
    int extent = record->field_count;
    while (extent > 0 && is_blank(record->fields[extent - 1]))
        extent--;
    return extent;
}

static bool add_to_sample(void *data, const CsvRecord *record)
{
    Sample *sample = data;
    RowShape row = {record->line, .field_count = record->field_count};
    for (int i = 0; i < record->field_count; i++) {
        const char *field = record->fields[i];
        row.filled += !is_blank(field);
        /* "No" and "Yes" are headers too. */
        row.has_number |=
            !g_ascii_isalpha(*field) && cell_number_parse(field, '.', &(CellNumber){0});
    }
    if (row.filled == 0)
        return true;
    row.is_remark =
        g_str_has_prefix(record->fields[0], "# ") || g_str_has_suffix(record->fields[0], ":");
    sample->rows[sample->count++] = row;
    return sample->count < SAMPLE_ROWS;
}

/* The most cells that half of the rows fill; at least 2, unless the table has one column. */
static int usual_filling(const Sample *sample)
{
    int usual = 1;
    for (int i = 0; i < sample->count; i++) {
        int as_full = 0;
        for (int j = 0; j < sample->count; j++)
            as_full += sample->rows[j].filled >= sample->rows[i].filled;
        const int filled = sample->rows[i].filled;
        usual = MAX(usual, 2 * as_full >= sample->count ? filled : MIN(filled, 2));
    }
    return usual;
}

/* Whether a row that is full enough to be the header only stands above it. */
static bool is_title(const RowShape *row, int rows_after)
{
    if (rows_after == 0)
        return false;
    if (row->is_remark && (row[1].is_remark || row[1].field_count != row->field_count))
        return true;
    if (row[1].has_number)
        return false;
    const bool stands_apart = row[1].line > row->line + 1;
    if (row[1].filled > row->filled)
        return stands_apart || row->has_number || row->is_remark;
    return row->filled == 1 &&
           (row->is_remark || (stands_apart && rows_after > 1 && row[2].line == row[1].line + 1));
}

static int find_header(const Sample *sample)
{
    const RowShape *rows = sample->rows;
    const int usual = usual_filling(sample);
    int header = 0;
    while (rows[header].filled < usual || is_title(&rows[header], sample->count - header - 1))
        if (++header == sample->count)
            return 0;
    /* A column may have no header, as the row numbers that some programs write do. */
    const RowShape *above = &rows[MAX(header - 1, 0)];
    const bool is_data = rows[header].has_number && !above->has_number && !above->is_remark &&
                         above->filled * 2 >= rows[header].filled;
    return is_data ? MAX(header - 1, 0) : header;
}

/* How many rows the separator divides; 0 if it only happens to be in cells of a single column. */
static int count_divided(const Sample *sample)
{
    const RowShape *first = NULL;
    int count = 0;
    for (const RowShape *row = sample->rows; row < sample->rows + sample->count; row++) {
        if (row->field_count > 1 && count++ == 0)
            first = row;
    }
    const bool may_lead = !first || first == sample->rows || first[-1].is_remark ||
                          (first->line > first[-1].line + 1 && first - sample->rows <= 2);
    return may_lead || (count > 1 && 2 * count >= sample->count) ? count : 0;
}

static char find_separator(const char *text)
{
    char best = NO_SEPARATOR;
    int most_divided = 0;
    /* Cells often hold commas, so a comma is the separator only if nothing else does as well. */
    for (const char *separator = "\t;,"; *separator; separator++) {
        Sample sample = {0};
        csv_records_read(text, *separator, add_to_sample, &sample);
        if (count_divided(&sample) > most_divided) {
            most_divided = count_divided(&sample);
            best = *separator;
        }
    }
    return best;
}

CsvLayout csv_layout_find(const char *text)
{
    /* Excel's hint. */
    const bool is_stated =
        g_ascii_strncasecmp(text, "sep=", 4) == 0 && text[4] && strchr("\t;,|", text[4]);
    const char separator = is_stated ? text[4] : find_separator(text);
    Sample sample = {0};
    csv_records_read(is_stated ? text + 5 : text, separator, add_to_sample, &sample);
    return (CsvLayout){separator, sample.count ? sample.rows[find_header(&sample)].line : 0};
}
