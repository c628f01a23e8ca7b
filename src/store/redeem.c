#include "store/redeem.h"

#include "base/error.h"
#include "store/database.h"

void code_report_finish(CodeReport *report)
{
    g_free(report->label);
    g_free(report->pool);
    g_free(report->name);
}

static void look_up(Store *store, CodeReport *report)
{
    sqlite3_stmt *row =
        SQL_QUERY(store,
                  "SELECT wins.label, pool, name, won_at, redeemed_at, CASE"
                  "  WHEN redeemed_at NOTNULL THEN ? WHEN returned_at NOTNULL THEN ?"
                  "  WHEN stock ISNULL AND per_day ISNULL THEN ? ELSE ? END"
                  " FROM wins JOIN prizes ON prizes.id = prize WHERE code = ?",
                  SQL_INT(VERDICT_USED), SQL_INT(VERDICT_VOID), SQL_INT(VERDICT_NO_PRIZE),
                  SQL_INT(VERDICT_GOOD), SQL_TEXT(report->code.text));
    if (!database_next(store, row))
        return;
    report->label = g_strdup(database_text(row, 0));
    report->pool = g_strdup(database_text(row, 1));
    report->name = g_strdup(database_text(row, 2));
    report->won_at = sqlite3_column_int64(row, 3);
    report->redeemed_at = sqlite3_column_int64(row, 4);
    report->verdict = (Verdict)sqlite3_column_int(row, 5);
}

bool store_check_code(Store *store, const char *typed, TillAction action, const Moment *now,
                      CodeReport *report, GError **error)
{
    *report = (CodeReport){VERDICT_UNKNOWN};
    database_begin(store, action == TILL_LOOK_UP ? TRANSACTION_READ : TRANSACTION_WRITE);
    if (code_parse(typed, &report->code))
        look_up(store, report);
    else
        report->code = (Code){""};
    if ((report->verdict == VERDICT_GOOD && action != TILL_LOOK_UP) ||
        (report->verdict == VERDICT_NO_PRIZE && action == TILL_REDEEM_ANY)) {
        SQL_RUN(store, "UPDATE wins SET redeemed_at = ? WHERE code = ?", SQL_INT(now->unix_seconds),
                SQL_TEXT(report->code.text));
        report->verdict = VERDICT_REDEEMED;
        report->redeemed_at = now->unix_seconds;
    }
    return database_end(store, error);
}

static char *local_time(int64_t unix_seconds)
{
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(unix_seconds);
    return local ? g_date_time_format(local, "%F %T") : g_strdup("?");
}

char *store_redeem(Store *store, const char *typed, const Moment *now, GError **error)
{
    g_auto(CodeReport) report = {0};
    if (!store_check_code(store, typed, TILL_REDEEM_ANY, now, &report, error))
        return NULL;
    const char *code = report.code.text;
    if (report.verdict == VERDICT_UNKNOWN) {
        if (*code)
            error_set(error, "nobody won the code %s; check it for a slip", code);
        else
            error_set(error, "\"%s\" is not a prize code, which has %d of the characters %s", typed,
                      CODE_SYMBOLS, CODE_ALPHABET);
        return NULL;
    }
    g_autofree char *won = local_time(report.won_at);
    g_autofree char *used = local_time(report.redeemed_at);
    g_autofree char *prize = g_strdup_printf("%s: %s (%s %s, won %s)", code, report.label,
                                             report.pool, report.name, won);
    if (report.verdict == VERDICT_REDEEMED)
        return g_steal_pointer(&prize);
    if (report.verdict == VERDICT_USED)
        error_set(error, "already used on %s: %s", used, prize);
    else
        error_set(
            error,
            "the code %s is void: it never reached the screen, and its prize went back to stock",
            code);
    return NULL;
}
