/* A kiosk of a group: a store, the real `diorama sync` beside it, and a link that can be broken. */
#pragma once

#include "../daemon/kiosk.h"
#include "../store/shop.h"
#include "postgres.h"
#include "relay.h"

typedef struct {
    const char *name, *folder, *uri;
    Relay *relay;
    GPid pid; /* of its sync; 0 while that is not running */
    Store *store;
    Show *show;
} Branch;

/* Starts the server, in a zone where it is about noon, so that no test meets a midnight. */
int branches_set_up(void **state);
/* For each test: a new database, and at the end, no branches. */
int branches_begin(void **state);
int branches_end(void **state);
#define GROUP_TEST(name) cmocka_unit_test_setup_teardown(name, branches_begin, branches_end)
const char *branches_database(void);
int64_t branches_number(const char *sql);

/* Shows are the `prizes` of shop_show, with ' for ". `folder` may be NULL. */
Branch *branch_new(const char *name, const char *folder, const char *pools);
void branch_load(Branch *branch, const char *pools);
void branch_start(Branch *branch);
void branch_stop(Branch *branch, int signal_number);
/* branch_new, branch_start and branch_settle. */
Branch *branch_join(const char *name, const char *pools);
/* Waits until it is online and the server has all that it had to send. */
void branch_settle(Branch *branch);
void branch_await(Branch *branch, const char *state);
void branch_cut(Branch *branch);
void branch_mend(Branch *branch);

/* The strings below live until the program ends. */
const char *branch_status(Branch *branch, const char *field);
const char *branch_log(const Branch *branch);
#define PRIZES(branch, ...) RUN_DIORAMA("prizes", "--state", (branch)->folder, __VA_ARGS__)

typedef struct {
    const char *name, *code; /* both "" if its key was refused */
} Drawn;

/* From the first pool, at this moment. `once` may be NULL. */
Drawn branch_draw(Branch *branch, const char *once);
/* Ends a win. */
void branch_close(Branch *branch, Drawn drawn, bool shown);
/* Draws and shows until the unlimited entry comes up, and returns how many others did. */
int branch_draw_all(Branch *branch);

/* This program's children die with it. `log` is appended to. */
GPid spawn_logged(const char *const *argv, const char *log);

/* A pool in which a television wins for as long as it can. */
#define TV(keys)                                                                                   \
    "lucky = ({ name = 'tv'; label = 'A télé'; " keys " }, { name = 'nothing'; weight = 0; });"
#define SHARED_TV(keys) TV("shared = true; " keys)
