#include "input/line.h"

#include <string.h>

#include "base/error.h"
#include "base/log.h"

#define ENDINGS "\r\n\t"

static void start_afresh(Line *line)
{
    line->state = LINE_GATHERING;
    line->length = 0;
}

static void append(Line *line, gunichar character)
{
    if (line->length + (size_t)g_unichar_to_utf8(character, NULL) <= LIMIT_LINE_BYTES) {
        line->length += (size_t)g_unichar_to_utf8(character, line->text + line->length);
        return;
    }
    log_warning("a typed or scanned line of over %d bytes is ignored", LIMIT_LINE_BYTES);
    line->state = LINE_SPOILED;
}

static const char *end_line(Line *line)
{
    line->text[line->state == LINE_SPOILED ? 0 : line->length] = '\0';
    start_afresh(line);
    return *g_strstrip(line->text) ? line->text : NULL;
}

const char *line_type(Line *line, gunichar character, int64_t time_usec)
{
    if (time_usec - line->typed_usec > LINE_STALE_USEC || character == LINE_ESCAPE)
        start_afresh(line);
    line->typed_usec = time_usec;
    if (character == '\r' || character == '\n' || character == '\t')
        return end_line(line);
    if (character == LINE_BACKSPACE && line->length)
        line->length = (size_t)(g_utf8_prev_char(line->text + line->length) - line->text);
    else if (line->state == LINE_GATHERING && g_unichar_validate(character) &&
             !g_unichar_iscntrl(character))
        append(line, character);
    return NULL;
}

void line_spoil(Line *line, int64_t time_usec)
{
    line->state = LINE_SPOILED;
    line->typed_usec = time_usec;
}

bool line_clean(char *text, GError **error)
{
    if (!g_utf8_validate(g_strstrip(text), -1, NULL) || strpbrk(text, ENDINGS) ||
        strlen(text) > LIMIT_LINE_BYTES)
        return error_set(error,
                         "a line is UTF-8 text of %d bytes at most, with no tab or line break",
                         LIMIT_LINE_BYTES);
    Line line = {0};
    for (const char *letter = text; *letter; letter = g_utf8_next_char(letter))
        line_type(&line, g_utf8_get_char(letter), 0);
    g_strlcpy(text, end_line(&line) ?: "", strlen(text) + 1);
    return *text || error_set(error, "a line needs some text, such as 4006381333931");
}
