/* Decides from its headers alone whether a request may go to its route. */
#pragma once

#include "console/call.h"

/* The prefix makes browsers keep it to this host, and to HTTPS. */
#define SESSION_COOKIE "__Host-diorama"

/* Fills in who is calling and for what. On false it has failed the call. */
bool gate_admit(Call *call);
/* The same for a body that has reached this size. */
bool gate_admit_size(Call *call, int64_t body_bytes);
