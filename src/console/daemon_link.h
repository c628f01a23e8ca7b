/* Asks the daemon, for routes that wait. Each that returns NULL has failed the call. */
#pragma once

#include "console/call.h"
#include "daemon/asking.h"

/* Its answer, which may have an `error`; or NULL, with 503, if it is not there. */
json_object *daemon_ask(Call *call, const char *request);
/* The same with a file, and with `*rest` left open at what follows the answer. Both are optional.
 */
json_object *daemon_exchange(Call *call, const char *request, int file_fd, FILE **rest);

/* Takes what those return. If that is an `error`, it fails the call with it and `status`. */
json_object *daemon_check(Call *call, json_object *answer, unsigned status);
/* Asks, and answers the call with the daemon's answer; 409 if that is an error. */
void daemon_relay(Call *call, const char *request);
