/* Where each value stands in a configuration file's text, and how a new one is written. */
#pragma once

#include "base/json_text.h"
#include "editor/refusal.h"

/* Offsets in bytes. For `key = value;` they are: start, value_start, value_end, end. */
typedef struct {
    int start, key_length;
    int value_start, value_end;
    int end;       /* past the ; or , that follows, if there is one */
    char bracket;  /* { ( or [; 0 for a plain value. The file is a group with no brackets. */
    GArray *items; /* of Span; NULL for a plain value */
} Span;

/* The text must be free of syntax errors. */
Span span_parse(const char *text);
void span_finish(Span *span);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Span, span_finish)

static inline const Span *span_item(const Span *span, int index)
{
    return &g_array_index(span->items, Span, index);
}

bool conf_write_key(GString *text, const char *key, GError **error);
/* On one line. */
bool conf_write_value(GString *text, json_object *value, GError **error);
