/* A connection to the group's PostgreSQL server. No call waits past its deadline. */
#pragma once

#include "base/json_text.h"

/* Of the tables and functions in sync/sql. */
#define SERVER_FORMAT 1
#define SYNC_CONFIG_FOLDER SYSCONFDIR "/diorama-sync"

typedef struct Server Server;

/* Touches nothing yet. `password` may be NULL. Refuses a URI that is wrong or holds a password. */
Server *server_new(const char *uri, const char *password, GError **error);
void server_free(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)

/* Whether the URI itself has asked for less than a verified server. */
bool server_is_unverified(const Server *server);
bool server_is_connected(const Server *server);

/* Unless it is connected: connects, and makes or migrates the schema. Times are monotonic. */
bool server_connect(Server *server, int64_t deadline_usec, GError **error);
/* See sql/exchange.sql. On NULL it has disconnected, and the call may or may not have been made. */
json_object *server_exchange(Server *server, json_object *call, int64_t deadline_usec,
                             GError **error);
