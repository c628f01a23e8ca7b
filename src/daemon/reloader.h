/* Loads shows, and bakes them for new screens, beside the one that is playing. */
#pragma once

#include "daemon/parts.h"

Reloader *reloader_new(Daemon *daemon);
/* After the worker has stopped. */
void reloader_free(Reloader *reloader);

/* `client` may be NULL. It is answered by a load that begins after this call. */
void reloader_request(Reloader *reloader, Client *client);
/* Does whatever has become possible: after a step of the show, or a change of panel. */
void reloader_advance(Reloader *reloader);
/* Logs a load's problems and keeps them for the status; with no show, they go on a card. */
void reloader_report(Reloader *reloader, const Problems *problems);

/* Adds `reloads`, `failed_reloads`, `reload_pending` and `last_reload_error` to a status object. */
void reloader_describe(const Reloader *reloader, json_object *status);
