/* Accepts connections, within limits, and hands them to libsoup wrapped in TLS. */
#pragma once

#include <libsoup/soup.h>
#include <stdbool.h>

/* Takes the socket that systemd passed, if any; otherwise listens on `address`. */
bool connections_start(SoupServer *server, GTlsCertificate *certificate, GSocketAddress *address,
                       GError **error);
void connections_stop(void);

/* Where it listens, with the port that it was given if it asked for 0. */
GInetSocketAddress *connections_address(void);
/* Whether systemd would start the console again, and nobody has used it for a while. */
bool connections_are_idle(void);
