#include "store/export.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/strings.h"
#include "store/database.h"
#include "store/group.h"

/* clang-format off */
#define WINS(kiosk) \
    "SELECT id, datetime(won_at, 'unixepoch', 'localtime') AS time, pool, name, label, code," \
    " iif(shown, 'yes', 'no') AS shown," \
    " datetime(redeemed_at, 'unixepoch', 'localtime') AS redeemed" kiosk \
    " FROM rows WHERE id > ?1 ORDER BY id"
#define DAYS \
    "SELECT day, date(day * 86400, 'unixepoch') AS date, sum(rounds) AS rounds," \
    " sum(taps) AS taps, sum(draws) AS draws FROM plays WHERE day > ?1" \
    " GROUP BY day HAVING sum(rounds + taps + draws) ORDER BY day"
#define HOURS \
    "SELECT day * 25 + hour AS key, date(day * 86400, 'unixepoch') AS date," \
    " nullif(hour, -1) AS hour, rounds, taps, draws FROM plays" \
    " WHERE rounds + taps + draws AND key > ?1 ORDER BY day, plays.hour"
#define OWN_WINS \
    "WITH rows AS (SELECT wins.*, pool, name FROM wins JOIN prizes ON prizes.id = prize" \
    " WHERE returned_at ISNULL) "
#define REPORTED_WINS \
    "WITH rows AS (SELECT key AS id," JSON_COLUMN("won_at") "," JSON_COLUMN("pool") "," \
    JSON_COLUMN("name") "," JSON_COLUMN("label") "," JSON_COLUMN("code") "," \
    JSON_COLUMN("shown") "," JSON_COLUMN("redeemed_at") "," JSON_COLUMN("kiosk") \
    " FROM json_each(?2)) "
#define REPORTED_PLAYS \
    "WITH plays AS (SELECT" JSON_COLUMN("day") "," JSON_COLUMN("hour") "," \
    JSON_COLUMN("rounds") "," JSON_COLUMN("taps") "," JSON_COLUMN("draws") " FROM json_each(?2)) "
/* clang-format on */

/*
 * Each query begins with a rising key, and goes on after the one that it is given. A group's reads
 * the rows of a page of the server's `report`.
 */
static const struct {
    const char *name, *query, *report, *group_query;
} tables[] = {
    [EXPORT_WINS] = {"wins", OWN_WINS WINS(""), "wins", REPORTED_WINS WINS(", kiosk")},
    [EXPORT_DAYS] = {"days", DAYS, "plays", REPORTED_PLAYS DAYS},
    [EXPORT_HOURS] = {"hours", HOURS, "plays", REPORTED_PLAYS HOURS},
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

static bool write_rows(Store *store, const char *query, const char *page, bool headed, int fd,
                       GError **error)
{
    /* Without the mark, Excel reads UTF-8 in the computer's own code page. */
    g_autoptr(GString) csv = g_string_new(headed ? BYTE_ORDER_MARK : "");
    int64_t key = INT64_MIN;
    for (int count = BATCH_ROWS; count == BATCH_ROWS; headed = false) {
        database_begin(store, TRANSACTION_READ);
        sqlite3_stmt *rows = SQL_QUERY(store, query, SQL_INT(key), SQL_TEXT(page));
        const int columns = sqlite3_column_count(rows);
        for (int i = 1; headed && i < columns; i++)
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

bool store_export(Store *store, ExportTable table, int fd, char **caveat, GError **error)
{
    g_autoptr(json_object) last = NULL;
    do {
        json_object *question = sync_question(tables[table].report);
        json_object_object_add(question, "after",
                               json_object_get(json_object_object_get(last, "next")));
        g_autoptr(json_object) page = group_report(store, question, caveat);
        if (!page && last)
            return error_set(error, "the export was cut short, as the group's server was lost");
        if (!page)
            return write_rows(store, tables[table].query, NULL, true, fd, error);
        if (!write_rows(store, tables[table].group_query, json_text_of(page, "rows"), !last, fd,
                        error))
            return false;
        json_object_put(last);
        last = g_steal_pointer(&page);
    } while (json_object_object_get(last, "next"));
    return true;
}
