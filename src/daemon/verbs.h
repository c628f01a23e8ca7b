/* Carries out the requests that come over the control socket. */
#pragma once

#include "daemon/machine.h"

typedef struct Verbs Verbs;

Verbs *verbs_new(sd_event *loop, Machine *machine, const char *state_dir, GError **error);
/* After the Control, whose clients may hold a screenshot. */
void verbs_free(Verbs *verbs);

void verbs_handle(Verbs *verbs, Client *client, const Request *request);
/* A frame has just been done, so there is time for a screenshot. */
void verbs_after_step(Verbs *verbs);
