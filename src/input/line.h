/* Gathers typed characters into lines, for one keyboard or barcode scanner. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "base/clock.h"
#include "base/limits.h"

/* After this long with no key, what was typed is forgotten rather than joined to the next line. */
#define LINE_STALE_USEC (5 * USEC_PER_SEC)

#define LINE_BACKSPACE '\b'
#define LINE_ESCAPE '\033'

typedef enum {
    LINE_GATHERING,
    LINE_SPOILED, /* too long, or keys were lost: no line is better than a wrong one */
} LineState;

typedef void LineHandler(void *data, const char *line, int64_t time_usec);

/* Starts as zeros. */
typedef struct {
    LineState state;
    char text[LIMIT_LINE_BYTES + 1];
    size_t length;
    int64_t typed_usec;
} Line;

/*
 * Enter and Tab end a line. Returns it, valid until the next call, or else NULL. A line is never
 * empty, and has no control characters and no spaces at its ends.
 */
const char *line_type(Line *line, gunichar character, int64_t time_usec);
void line_spoil(Line *line, int64_t time_usec);

/* Makes `text` the line that typing it and Enter would give. Fails if that is not just one. */
bool line_clean(char *text, GError **error);
