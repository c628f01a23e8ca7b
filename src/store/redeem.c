#include "store/redeem.h"

#include "base/error.h"
#include "store/database.h"
#include "store/group.h"

static const char *const verdict_names[] = {
    [VERDICT_UNKNOWN] = "unknown",   [VERDICT_VOID] = "void", [VERDICT_USED] = "used",
    [VERDICT_NO_PRIZE] = "no_prize", [VERDICT_GOOD] = "good", [VERDICT_REDEEMED] = "redeemed",
    [VERDICT_UNSURE] = "unsure",
};

const char *verdict_name(Verdict verdict)
{
    return verdict_names[verdict];
}

void code_report_finish(CodeReport *report)
{
    g_free(report->label);
    g_free(report->pool);
    g_free(report->name);
    g_free(report->doubt);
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

static char *doubt_of(json_object *answer, Verdict verdict)
{
    const char *absent = json_text_of(answer, "absent"), *till = json_text_of(answer, "till");
    if (verdict == VERDICT_UNKNOWN)
        return g_strdup_printf("if it was won on a kiosk that is cut off from the group%s%s%s, it "
                               "will work once that is back",
                               *absent ? " (" : "", absent, *absent ? ")" : "");
    if (verdict != VERDICT_UNSURE)
        return NULL;
    if (*till)
        return g_strdup_printf("the till at %s has begun to redeem it, and has yet to say whether "
                               "it did",
                               till);
    return g_strdup(json_text_of(answer, "trouble"));
}

/* `token` is NULL to look it up. Returns whether the server answered. */
static bool ask_group(Store *store, TillAction action, const char *token, CodeReport *report)
{
    json_object *question = sync_question("code");
    json_add_text(question, "code", report->code.text);
    json_add_flag(question, "any", action == TILL_REDEEM_ANY);
    if (token)
        json_add_text(question, "token", token);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_object) answer =
        group_ask(store, question, g_get_monotonic_time() + GROUP_WAIT_USEC, &error);
    report->verdict = VERDICT_UNSURE;
    if (!answer) {
        report->doubt = g_strdup_printf("the group's server is out of reach\n%s", error->message);
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(verdict_names); i++) {
        if (g_str_equal(verdict_names[i], json_text_of(answer, "verdict")))
            report->verdict = (Verdict)i;
    }
    code_report_finish(report);
    *report = (CodeReport){report->verdict,
                           report->code,
                           g_strdup(json_text_of(answer, "label")),
                           g_strdup(json_text_of(answer, "pool")),
                           g_strdup(json_text_of(answer, "name")),
                           json_integer_of(answer, "won_at"),
                           json_integer_of(answer, "redeemed_at"),
                           doubt_of(answer, report->verdict)};
    return true;
}

static void mark_redeemed(Store *store, const CodeReport *report)
{
    SQL_RUN(store, "UPDATE wins SET redeemed_at = ? WHERE code = ?", SQL_INT(report->redeemed_at),
            SQL_TEXT(report->code.text));
}

/* Ends the transaction. It is redeemed if, and only if, this store comes to say so. */
static bool redeem_in_group(Store *store, TillAction action, const Moment *now, CodeReport *report,
                            GError **error)
{
    g_autofree char *token = g_uuid_string_random();
    const GroupRequest request = {"redeem", token, report->code, now->unix_seconds};
    group_open_request(store, &request);
    if (!database_end(store, error))
        return false;
    const bool answered = ask_group(store, action, token, report);
    const RequestEnd end = report->verdict == VERDICT_REDEEMED ? REQUEST_CONFIRMED
                           : answered                          ? REQUEST_OVER
                                                               : REQUEST_TAKEN_BACK;
    database_begin(store, TRANSACTION_WRITE);
    if (!group_close_request(store, &request, end) && end == REQUEST_CONFIRMED) {
        report->verdict = VERDICT_UNSURE;
        report->doubt = g_strdup("the answer came too late");
    }
    if (report->verdict == VERDICT_REDEEMED)
        mark_redeemed(store, report);
    if (!database_end(store, error))
        return false;
    /* So that the next till hears "used", and not that this one has yet to say. */
    if (report->verdict == VERDICT_REDEEMED)
        g_free(group_refresh(store));
    return true;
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
    if (*report->code.text && report->verdict != VERDICT_USED && group_membership(store).joined) {
        if (action != TILL_LOOK_UP)
            return redeem_in_group(store, action, now, report, error);
        if (!database_end(store, error))
            return false;
        ask_group(store, action, NULL, report);
        return true;
    }
    if ((report->verdict == VERDICT_GOOD && action != TILL_LOOK_UP) ||
        (report->verdict == VERDICT_NO_PRIZE && action == TILL_REDEEM_ANY)) {
        report->verdict = VERDICT_REDEEMED;
        report->redeemed_at = now->unix_seconds;
        mark_redeemed(store, report);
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
    if (report.verdict == VERDICT_UNSURE) {
        error_set(error, "cannot be sure that %s is unused, so it was not redeemed: %s", code,
                  report.doubt);
        return NULL;
    }
    if (report.verdict == VERDICT_UNKNOWN) {
        if (report.doubt)
            error_set(error, "the group has not heard of the code %s; check it for a slip, but %s",
                      code, report.doubt);
        else if (*code)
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
