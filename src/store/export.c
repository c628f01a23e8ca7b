#include "store/export.h"

#include <string.h>

#include "store/database.h"

/* Without it, Excel reads UTF-8 in the computer's own code page. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *const queries[] = {
    [EXPORT_WINS] = "SELECT datetime(won_at, 'unixepoch', 'localtime') AS time, pool, name,"
                    " wins.label AS label, code, iif(shown, 'yes', 'no') AS shown,"
                    " datetime(redeemed_at, 'unixepoch', 'localtime') AS redeemed"
                    " FROM wins JOIN prizes ON prizes.id = prize WHERE returned_at ISNULL"
                    " ORDER BY wins.id",
    [EXPORT_DAYS] = "SELECT date(day * 86400, 'unixepoch') AS date, sum(rounds) AS rounds,"
                    " sum(taps) AS taps, sum(draws) AS draws"
                    " FROM plays GROUP BY day HAVING sum(rounds + taps + draws) ORDER BY day",
    [EXPORT_HOURS] =
        "SELECT date(day * 86400, 'unixepoch') AS date, nullif(hour, -1) AS hour,"
        " rounds, taps, draws FROM plays WHERE rounds + taps + draws ORDER BY day, hour",
};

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

GString *store_export(Store *store, ExportTable table, GError **error)
{
    g_autoptr(GString) csv = g_string_new(BYTE_ORDER_MARK);
    database_begin(store, TRANSACTION_READ);
    sqlite3_stmt *rows = database_query(store, queries[table], NULL);
    const int columns = sqlite3_column_count(rows);
    for (int i = 0; i < columns; i++)
        append_cell(csv, sqlite3_column_name(rows, i), i == columns - 1);
    while (database_next(store, rows)) {
        for (int i = 0; i < columns; i++)
            append_cell(csv, database_text(rows, i), i == columns - 1);
    }
    return database_end(store, error) ? g_steal_pointer(&csv) : NULL;
}
