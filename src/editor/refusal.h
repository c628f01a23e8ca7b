/* Why the editor turned a request down, and the limits that it holds a show to. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LIMIT_SHOW_FILES 5000
#define LIMIT_SHOW_FILE_MEGABYTES 1024
#define LIMIT_SHOW_MEGABYTES 2048
#define LIMIT_SHOW_PATH_BYTES 240
#define LIMIT_SHOW_PATH_PARTS 8
#define LIMIT_EDITED_TEXT_BYTES (512 << 10)

/* The codes of this domain. Each is the HTTP status that says the same. */
#define REFUSAL g_quark_from_static_string("editor-refusal")
typedef enum {
    REFUSAL_MISSING = 404,
    REFUSAL_STALE = 409, /* somebody else has changed it */
    REFUSAL_TOO_LARGE = 413,
    REFUSAL_INVALID = 422,
} Refusal;

/* Sets `error`, and is false. */
#define refuse(error, refusal, ...) (g_set_error(error, REFUSAL, refusal, __VA_ARGS__), false)
