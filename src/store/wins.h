/*
 * The stored side of a win's life, whose rules are in world/prize.c. From its draw until it has
 * gone from the screen, a win is open. One that closes without having been shown is returned: its
 * code is void and its prize is back in stock.
 */
#pragma once

#include "show/show.h"
#include "store/calendar.h"
#include "store/code.h"
#include "store/store.h"

typedef struct {
    int pool, prize;
    Code code;
    bool clock_doubted; /* it came out of another day's allowance than the clock's */
} Win;

/* What has become of a win. Telling the store twice does no harm. */
typedef struct {
    Code code;
    bool shown;
    const char *scene; /* where its visitor is now; NULL once it has gone */
} WinNews;

bool store_note_win(Store *store, const WinNews *news, const Moment *now, GError **error);

typedef struct {
    Win win; /* with no code if there is none */
    bool shown;
    int scene;            /* an index in Show.scenes, or -1 */
    int64_t seconds_left; /* in which it may still be shown */
} OpenWin;

/* Closes the wins that the last run left open, but for one whose visitor may still be there. */
bool store_reopen(Store *store, const Show *show, const Moment *now, OpenWin *open, GError **error);
