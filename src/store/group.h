/*
 * A store's part in a group of kiosks. It still holds only its own kiosk's wins; `diorama sync`
 * sends those to the group's server, and puts the questions that only the server can answer.
 */
#pragma once

#include "base/clock.h"
#include "store/code.h"
#include "store/store.h"
#include "store/sync_socket.h"

/* With the disk's share, a visitor waits under two seconds. */
#define GROUP_WAIT_USEC (1500 * USEC_PER_MSEC)
/* Of a request that is still open after this long, the program that made it has died. */
#define GROUP_REQUEST_SECONDS 5

/*
 * `state`, `name`, `unsent`, `error` and `warning`, as in docs/shared-stock.md. NULL for a kiosk
 * that has nothing to do with any group, or with `error` set if the store cannot tell.
 */
json_object *group_status(Store *store, GError **error);

/*
 * A second line of a caveat or a doubt is its cause, for a technician.
 *
 * A caveat is NULL if figures are whole and up to date, or else says why not, for g_free. This
 * sends what is waiting, and brings the store's copy of the group's figures up to date.
 */
char *group_refresh(Store *store);
/*
 * Takes `question`, and gives the server's report. On NULL the store's own figures must do, and
 * `caveat` is set unless the kiosk is in no group.
 */
json_object *group_report(Store *store, json_object *question, char **caveat);

/* Has the group stop waiting for another kiosk, and drop the limits that it gave. */
bool group_forget(Store *store, const char *name, GError **error);
/* Makes this a single kiosk again. */
bool group_leave(Store *store, GError **error);

/* Takes `question`. Never inside a transaction, since `diorama sync` needs the store to answer. */
json_object *group_ask(Store *store, json_object *question, int64_t deadline_usec, GError **error);

/* The rest is for use inside a transaction. */

typedef struct {
    bool joined;
    CodeSlot slot;
    int64_t clock_offset_seconds; /* from this kiosk's clock to the group's local time */
} Membership;

Membership group_membership(Store *store);

/*
 * A request that changes the server is on the disk before it is made. If its answer is lost, or its
 * program dies, it is taken back when the server is next reached.
 */
typedef struct {
    const char *kind; /* "draw" or "redeem" */
    const char *token;
    Code code;
    int64_t made_at;
} GroupRequest;

typedef enum {
    REQUEST_OVER,       /* there is nothing to tell the server of it */
    REQUEST_CONFIRMED,  /* the server is told that its answer was acted on */
    REQUEST_TAKEN_BACK, /* the server undoes whatever it did */
} RequestEnd;

void group_open_request(Store *store, const GroupRequest *request);
/* Returns false if it had been taken back already, and so stays. */
bool group_close_request(Store *store, const GroupRequest *request, RequestEnd end);
