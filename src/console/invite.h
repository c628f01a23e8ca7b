/* The one-time links that the kiosk itself gives out. Each makes its user a manager. */
#pragma once

#include <gio/gio.h>

#include "cli/console.h"
#include "console/people.h"

/* How a browser reaches a console that listens there, such as "https://shop.local". */
char *invite_origin(GInetSocketAddress *address);
/* Prints the link that a console with no manager starts with. */
bool invite_print_first(People *people, const char *origin, GError **error);
/* `diorama console invite` */
bool invite_run(const ConsoleOptions *options, GSocketAddress *address, GError **error);
