/* What the tests of prizes share: a show, a clock that they set and a disk that they break. */
#pragma once

#include "../support/support.h"
#include "store/draw.h"
#include "store/offers.h"
#include "store/stock.h"

/* `full` where DIORAMA_FULL_TESTS is set. */
int shop_count(int quick, int full);

/* A show of one scene, whose `prizes` group holds `pools`. */
Show *shop_show(const char *pools);
/* A pool `lucky` where coffee, which has `limits`, wins for as long as it can. */
Show *shop_coffee_show(const char *limits);
/* A state folder that does not exist yet. */
const char *shop_folder(void);
const char *shop_file(const char *folder);
GBytes *shop_read_file(const char *folder);
/* Runs statements on the file, and returns the first value that they give, or 0. */
int64_t shop_sql(const char *folder, const char *sql);

/* `local` is like "2027-02-06 10:00". The clock is trusted. */
Moment shop_moment(const char *local, int64_t uptime_seconds);
#define SHOP_NOON shop_moment("2027-02-06 12:00", 1000)

/* Returns how many doubts that raised. */
int shop_set_pools(Store *store, const Show *show);
/* From the first pool, and must succeed. */
Win shop_draw(Store *store, const Show *show, Moment now);
/* Draws until the unlimited prize comes up, and returns how many others did. */
int shop_draw_all(Store *store, const Show *show, Moment now);

/* Comes before each of SQLite's reads and writes; returns 0, or an errno to fail it with. */
typedef int ShopDiskHook(bool writing);
/* NULL for a sound disk. */
void shop_hook_disk(ShopDiskHook *hook);
