#include "table/csv_records.h"

#include <csv.h>
#include <string.h>

#include "table/table.h"

#define MAX_FIELDS (LIMIT_TABLE_COLUMNS + 1)

typedef struct {
    CsvRecordHandler *handler;
    void *data;
    bool stopped;
    int line, record_line; /* the second is 0 between records */
    GString *bytes;        /* the fields so far, each with its NUL */
    size_t starts[MAX_FIELDS];
    int field_count;
} Reader;

static void take_field(void *field, size_t length, void *data)
{
    Reader *reader = data;
    if (reader->field_count == MAX_FIELDS)
        return;
    reader->starts[reader->field_count++] = reader->bytes->len;
    g_string_append_len(reader->bytes, field ?: "", (gssize)length);
    g_string_append_c(reader->bytes, '\0');
}

static void end_record(int line_end G_GNUC_UNUSED, void *data)
{
    Reader *reader = data;
    char *fields[MAX_FIELDS];
    for (int i = 0; i < reader->field_count; i++)
        fields[i] = reader->bytes->str + reader->starts[i];
    const CsvRecord record = {reader->record_line, fields, reader->field_count};
    reader->stopped = !reader->handler(reader->data, &record);
    reader->field_count = reader->record_line = 0;
    g_string_truncate(reader->bytes, 0);
}

/* A tab may be the separator, so it is no space. */
static int is_space(unsigned char letter)
{
    return letter == ' ';
}

/*
 * Strictly, as a quote that is not closed would otherwise swallow the rows after it. But a quote
 * inside a field that began without one, as in 12" pizza, can only be itself.
 */
static bool parse_line(struct csv_parser *parser, const char *line, size_t length, Reader *reader)
{
    for (size_t done = 0;; done++) {
        csv_set_opts(parser, CSV_STRICT | CSV_STRICT_FINI);
        done += csv_parse(parser, line + done, length - done, take_field, end_record, reader);
        if (done == length || parser->quoted)
            return done == length;
        csv_set_opts(parser, 0);
        csv_parse(parser, line + done, 1, take_field, end_record, reader);
    }
}

int csv_records_read(const char *text, char separator, CsvRecordHandler *handler, void *data)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    Reader reader = {handler, data, .bytes = bytes};
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_space_func(&parser, is_space);
    csv_set_blk_size(&parser, 64 << 10);

    bool valid = true;
    for (const char *line = text; *line && valid && !reader.stopped;) {
        size_t length = strcspn(line, "\r\n");
        reader.line++;
        if (!reader.record_line && strspn(line, " ") < length)
            reader.record_line = reader.line;
        length += strncmp(line + length, "\r\n", 2) == 0 ? 2 : line[length] != '\0';
        valid = parse_line(&parser, line, length, &reader);
        line += length;
    }
    valid = valid && (reader.stopped || csv_fini(&parser, take_field, end_record, &reader) == 0);
    csv_free(&parser);
    return valid ? 0 : reader.record_line;
}
