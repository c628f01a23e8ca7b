/* Follows a show's tables on a thread of its own. One other thread makes all these calls. */
#pragma once

#include <json.h>

#include "table/follower.h"

typedef struct TableWatcher TableWatcher;

/* `earlier_rows` is as table_match_rows gives it. The handler may ref the table. */
typedef void TableChangeHandler(void *data, int index, Table *table, const int *earlier_rows);

TableWatcher *table_watcher_new(TableChangeHandler *handler, void *data);
void table_watcher_free(TableWatcher *watcher);

/* In place of those it followed. `owner` keeps `specs` alive, and is released on any thread. */
void table_watcher_follow(TableWatcher *watcher, const TableSpec *specs, int count, void *owner,
                          GDestroyNotify release);

/* Readable while table_watcher_poll has something to do. */
int table_watcher_fd(const TableWatcher *watcher);
/* Hands over the changes that are ready. It never waits, and is cheap when there are none. */
void table_watcher_poll(TableWatcher *watcher);

/* For each table that is followed, by name: "ok", or why its last good rows are being kept. */
json_object *table_watcher_describe(const TableWatcher *watcher);
