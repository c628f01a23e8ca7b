/* A winner's code at the till. */
#pragma once

#include "store/calendar.h"
#include "store/code.h"
#include "store/store.h"

typedef enum {
    VERDICT_UNKNOWN,
    VERDICT_VOID, /* it never reached the screen */
    VERDICT_USED,
    VERDICT_NO_PRIZE, /* unused, but for an entry with no limit: a "Try again", or a coupon */
    VERDICT_GOOD,
    VERDICT_REDEEMED, /* just now */
    VERDICT_UNSURE,   /* another till of the group may have redeemed it */
} Verdict;

/* As in docs/console-api.md. */
const char *verdict_name(Verdict verdict);

typedef enum {
    TILL_LOOK_UP,
    TILL_REDEEM_PRIZE, /* only a good one */
    TILL_REDEEM_ANY,   /* also one for no prize */
} TillAction;

/* An unknown one has only its code, which is empty if what was typed cannot be one. */
typedef struct {
    Verdict verdict;
    Code code;
    char *label, *pool, *name;
    int64_t won_at, redeemed_at; /* seconds since 1970; 0 for never */
    char *doubt;                 /* why it is unsure, or may be unknown only for now; or NULL */
} CodeReport;

void code_report_finish(CodeReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CodeReport, code_report_finish)

/* Fails only if the store does. In a group, only the server can say that a code is unused. */
bool store_check_code(Store *store, const char *typed, TillAction action, const Moment *now,
                      CodeReport *report, GError **error);
/* Redeems any unused code and returns what it is for, in words, for g_free. */
char *store_redeem(Store *store, const char *typed, const Moment *now, GError **error);
