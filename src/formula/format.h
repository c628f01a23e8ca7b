/* What follows the colon in {price:.2}, {seconds:02} and {now:%H:%M}. */
#pragma once

#include <glib.h>

#include "formula/value.h"

#define FORMAT_MAX_DECIMALS 15
#define FORMAT_BYTES 512

typedef struct {
    const char *time;   /* for strftime; NULL for a number */
    int period_seconds; /* a time reads the same for this long */
    int width;
    char padding;
    int decimals; /* -1: as many as it has */
} Format;

/* `text` must outlive the format. */
bool format_parse(const char *text, Format *format, GError **error);

/* Writes a number. As a time, it counts seconds from the start of 1970 on the local clock. */
void format_apply(const Format *format, Value number, char text[FORMAT_BYTES]);
