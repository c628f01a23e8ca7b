/* Takes each request through the gate, reads its body, and runs its route's handler. */
#pragma once

#include <libsoup/soup.h>

#include "console/console.h"

/* A server that listens nowhere: give it connections. */
SoupServer *dispatch_new_server(const Console *console);
/* Runs the main loop until no handler is running on a thread. */
void dispatch_finish(void);
