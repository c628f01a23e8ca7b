/* Errors that a person will read. The message says it all, so there is one code. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets `error` and returns false, for `return error_set(...)`. */
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
