/* For commands that root runs on the console's state. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/*
 * Root becomes the folder's owner, so that it leaves no file there that the service cannot write,
 * and follows no link of the service's making. Anybody else stays as they are.
 */
bool owner_become(const char *folder, GError **error);
