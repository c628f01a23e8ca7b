/* What a store has yet to tell its group. sql/intake.sql takes it in. Inside a transaction. */
#pragma once

#include "base/json_text.h"
#include "store/store.h"

/* The next batch, or NULL if nothing waits. `complete` says whether that is all. */
json_object *outbox_read(Store *store, bool *complete);
/* The server has `batch`. Whatever has changed since it was read still waits. */
void outbox_mark_sent(Store *store, json_object *batch);
/* For a server that has none of it, or may have lost some. */
void outbox_refill(Store *store);

/* Whether there are requests whose programs have died, and takes them back. */
bool outbox_has_orphans(Store *store);
void outbox_take_back_orphans(Store *store);
