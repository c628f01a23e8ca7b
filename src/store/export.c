#include "store/export.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "store/database.h"

/* Without it, Excel reads UTF-8 in the computer's own code page. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Each query begins with a rising key, and goes on after the one that it is given. */
static const struct {
    const char *name, *query;
} tables[] = {
    [EXPORT_WINS] =
        {"wins", "SELECT wins.id, datetime(won_at, 'unixepoch', 'localtime') AS time, pool, name,"
                 " wins.label AS label, code, iif(shown, 'yes', 'no') AS shown,"
                 " datetime(redeemed_at, 'unixepoch', 'localtime') AS redeemed"
                 " FROM wins JOIN prizes ON prizes.id = prize"
                 " WHERE returned_at ISNULL AND wins.id > ? ORDER BY wins.id"},
    [EXPORT_DAYS] = {"days",
                     "SELECT day, date(day * 86400, 'unixepoch') AS date, sum(rounds) AS rounds,"
                     " sum(taps) AS taps, sum(draws) AS draws FROM plays WHERE day > ?"
                     " GROUP BY day HAVING sum(rounds + taps + draws) ORDER BY day"},
    [EXPORT_HOURS] = {"hours",
                      "SELECT day * 25 + hour AS key, date(day * 86400, 'unixepoch') AS date,"
                      " nullif(hour, -1) AS hour, rounds, taps, draws FROM plays"
                      " WHERE rounds + taps + draws AND key > ? ORDER BY day, plays.hour"},
};

bool export_table_parse(const char *name, ExportTable *table)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (g_ascii_strcasecmp(name, tables[i].name) == 0) {
            *table = (ExportTable)i;
            return true;
        }
    }
    return false;
}

/* Spreadsheets skip leading blanks, and those for Chinese take full-width signs too. */
static bool looks_like_formula(const char *text)
{
    g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    const char first = plain ? *g_strchug(plain) : *text;
    return (first && strchr("=+-@", first)) || *text == '\t' || *text == '\r';
}

static void append_cell(GString *csv, const char *text, bool last)
{
    const bool quoted = strpbrk(text, "\",;\t\r\n") != NULL;
    if (quoted)
        g_string_append_c(csv, '"');
    for (const char *c = text; *c; c++) {
        /* Some countries' spreadsheets split at semicolons, and then miss a quote in mid-cell. */
        if ((c == text || c[-1] == ';') && !g_ascii_isalnum(*c) && looks_like_formula(c))
            g_string_append_c(csv, '\'');
        if (*c == '"')
            g_string_append_c(csv, '"');
        g_string_append_c(csv, *c);
    }
    if (quoted)
        g_string_append_c(csv, '"');
    g_string_append(csv, last ? "\r\n" : ",");
}

static bool write_out(GString *csv, int fd, GError **error)
{
    while (csv->len) {
        const ssize_t written = write(fd, csv->str, csv->len);
        if (written < 0)
            return error_set(error, "cannot write the export: %s", g_strerror(errno));
        g_string_erase(csv, 0, written);
    }
    return true;
}

bool store_export(Store *store, ExportTable table, int fd, GError **error)
{
    g_autoptr(GString) csv = g_string_new(BYTE_ORDER_MARK);
    int64_t key = INT64_MIN;
    for (int count = BATCH_ROWS; count == BATCH_ROWS;) {
        database_begin(store, TRANSACTION_READ);
        sqlite3_stmt *rows = SQL_QUERY(store, tables[table].query, SQL_INT(key));
        const int columns = sqlite3_column_count(rows);
        for (int i = 1; key == INT64_MIN && i < columns; i++)
            append_cell(csv, sqlite3_column_name(rows, i), i == columns - 1);
        for (count = 0; count < BATCH_ROWS && database_next(store, rows); count++) {
            key = sqlite3_column_int64(rows, 0);
            for (int i = 1; i < columns; i++)
                append_cell(csv, database_text(rows, i), i == columns - 1);
        }
        if (!database_end(store, error) || !write_out(csv, fd, error))
            return false;
    }
    return true;
}
