#include "editor/conf_text.h"

#include <math.h>
#include <string.h>

#include "base/strings.h"
#include "show/tokens.h"

typedef struct {
    const char *text;
    Tokenizer tokenizer;
    Token token;
    int taken_end;
} Parser;

static void advance(Parser *parser)
{
    parser->taken_end = (int)(parser->tokenizer.next - parser->text);
    parser->token = tokenizer_next(&parser->tokenizer);
}

static bool at_mark(const Parser *parser, const char *marks)
{
    return parser->token.kind == TOKEN_MARK && strchr(marks, *parser->token.text);
}

static Span parse_item(Parser *parser, bool has_key);

static void parse_items(Parser *parser, Span *span)
{
    span->items = g_array_new(false, false, sizeof(Span));
    g_array_set_clear_func(span->items, (GDestroyNotify)span_finish);
    while (parser->token.kind != TOKEN_END && !at_mark(parser, "})]")) {
        const Span item = parse_item(parser, span->bracket == '{');
        g_array_append_val(span->items, item);
    }
}

static Span parse_item(Parser *parser, bool has_key)
{
    Span span = {.start = (int)(parser->token.text - parser->text)};
    if (has_key) {
        span.key_length = parser->token.length;
        advance(parser);
        advance(parser);
    }
    span.value_start = (int)(parser->token.text - parser->text);
    if (at_mark(parser, "{([")) {
        span.bracket = *parser->token.text;
        advance(parser);
        parse_items(parser, &span);
    }
    /* Strings that stand side by side are one. */
    const bool is_string = parser->token.kind == TOKEN_STRING;
    do
        advance(parser);
    while (is_string && parser->token.kind == TOKEN_STRING);
    span.value_end = parser->taken_end;
    if (at_mark(parser, ";,"))
        advance(parser);
    span.end = parser->taken_end;
    return span;
}

Span span_parse(const char *text)
{
    /* The tokenizer knows only LF as the end of a comment. */
    g_autofree char *plain = g_strdelimit(g_strdup(text), "\r", '\n');
    Parser parser = {plain, .tokenizer = {.next = string_skip_mark(plain), .line = 1}};
    Span file = {.bracket = '{', .value_start = -1, .value_end = (int)strlen(text) + 1};
    advance(&parser);
    parse_items(&parser, &file);
    return file;
}

void span_finish(Span *span)
{
    g_clear_pointer(&span->items, g_array_unref);
}

bool conf_write_key(GString *text, const char *key, GError **error)
{
    if (!g_regex_match_simple("^(?!(true|false)$)[a-z][a-z0-9_-]*$", key,
                              G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0))
        return refuse(error, REFUSAL_INVALID,
                      "\"%s\" cannot be a name. Start with a letter from a to z, and go on with "
                      "such letters, digits, - and _.",
                      key);
    g_string_append_printf(text, "%s = ", key);
    return true;
}

static void write_string(GString *text, const char *string)
{
    g_string_append_c(text, '"');
    for (; *string; string++) {
        if (*string == '"' || *string == '\\')
            g_string_append_printf(text, "\\%c", *string);
        else if (*string == '\n')
            g_string_append(text, "\\n");
        else if (g_ascii_iscntrl(*string))
            g_string_append_printf(text, "\\x%02x", *string);
        else
            g_string_append_c(text, *string);
    }
    g_string_append_c(text, '"');
}

static bool write_group(GString *text, json_object *group, GError **error)
{
    g_string_append(text, "{ ");
    json_object_object_foreach(group, key, item)
    {
        if (!conf_write_key(text, key, error) || !conf_write_value(text, item, error))
            return false;
        g_string_append(text, "; ");
    }
    g_string_append_c(text, '}');
    return true;
}

static bool write_list(GString *text, json_object *list, GError **error)
{
    g_string_append_c(text, '(');
    for (size_t i = 0; i < json_object_array_length(list); i++) {
        g_string_append(text, i ? ", " : "");
        if (!conf_write_value(text, json_object_array_get_idx(list, i), error))
            return false;
    }
    g_string_append_c(text, ')');
    return true;
}

bool conf_write_value(GString *text, json_object *value, GError **error)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    switch (json_object_get_type(value)) {
    case json_type_object:
        return write_group(text, value, error);
    case json_type_array:
        return write_list(text, value, error);
    case json_type_string:
        write_string(text, json_object_get_string(value));
        return true;
    case json_type_boolean:
        g_string_append(text, json_object_get_string(value));
        return true;
    default:
        if (!value || !isfinite(json_object_get_double(value)))
            return refuse(error, REFUSAL_INVALID, "A value is missing.");
        g_string_append(
            text, g_ascii_formatd(digits, sizeof digits, "%.15g", json_object_get_double(value)));
        return true;
    }
}
