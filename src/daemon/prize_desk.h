/*
 * Answers `prizes` requests on threads of its own, so that the console needs no access to the
 * store. Each is a JSON object whose `do` is a row of the table in prize_requests.c.
 */
#pragma once

#include "daemon/control.h"
#include "show/show.h"

typedef struct PrizeDesk PrizeDesk;

PrizeDesk *prize_desk_new(sd_event *loop, const char *state_dir, GError **error);
/* Finishes what it was asked. */
void prize_desk_free(PrizeDesk *desk);

/* `show` may be NULL. */
void prize_desk_handle(PrizeDesk *desk, Client *client, const Request *request, Show *show);
