/*
 * The Unix socket in the state folder, by which the store asks `diorama sync` for whatever needs
 * the group's server. A connection carries one JSON object each way. Deadlines are monotonic.
 */
#pragma once

#include "base/json_text.h"

#define SYNC_SOCKET_NAME "sync.socket"
#define SYNC_NOT_RUNNING g_quark_from_static_string("sync-not-running")

/*
 * Takes `question`, whose `do` says what is asked. An answer that is an `error` gives NULL too.
 * After NULL the server may still have been asked.
 */
json_object *sync_socket_ask(const char *folder, json_object *question, int64_t deadline_usec,
                             GError **error);
/* A new question. */
json_object *sync_question(const char *what);

/* For the side that answers. Each gives -1 or NULL, with errno set, if it fails. */
int sync_socket_listen(const char *folder);
json_object *sync_socket_read(int fd, int64_t deadline_usec);
int sync_socket_write(int fd, json_object *message, int64_t deadline_usec);
