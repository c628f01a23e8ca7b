/* Accepts connections, within limits, and hands them to libsoup wrapped in TLS. */
#pragma once

#include <gio/gio.h>

#include "console/console.h"

/* Takes the socket that systemd passed, if any; otherwise listens on `address`. */
bool connections_start(const Console *console, GTlsCertificate *certificate,
                       GSocketAddress *address, GError **error);
/* Waits for the handlers that are running. */
void connections_stop(void);

/* Where it listens, with the port that it was given if it asked for 0. */
GInetSocketAddress *connections_address(void);
/* Whether systemd would start the console again, and nobody has used it for `seconds`. */
bool connections_are_idle(int seconds);
