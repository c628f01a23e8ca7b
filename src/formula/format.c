#include "formula/format.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "base/error.h"

#define MAX_WIDTH 64
#define MAX_TIME_FORMAT_BYTES 100
#define LAST_SECOND_OF_9999 253402300799.0

/* How long what a strftime letter shows stays the same; 0 if there is no such letter. */
static int period_of(char letter)
{
    static const struct {
        const char *letters;
        int seconds;
    } periods[] = {
        {"STXcr", 1}, {"MR", 60}, {"HIklpP", 3600}, {"aAbBCdDeFgGhjmuUVwWxyYnt%", 86400}};
    for (size_t i = 0; letter && i < G_N_ELEMENTS(periods); i++) {
        if (strchr(periods[i].letters, letter))
            return periods[i].seconds;
    }
    return 0;
}

static bool parse_time(const char *text, Format *format, GError **error)
{
    *format = (Format){.time = text, .period_seconds = period_of('d')};
    if (strlen(text) > MAX_TIME_FORMAT_BYTES)
        return error_set(error, "a time's format is past the limit of %d bytes; shorten it",
                         MAX_TIME_FORMAT_BYTES);
    for (const char *mark = text; (mark = strchr(mark, '%')); mark++) {
        mark += mark[1] && strchr("-_^", mark[1]) ? 2 : 1;
        if (!period_of(*mark))
            return error_set(error, "a time's format has a %% that stands for nothing; use %%H, "
                                    "%%M, %%S, %%d, %%m, %%Y, %%A or %%B, like {now:%%H:%%M}");
        format->period_seconds = MIN(format->period_seconds, period_of(*mark));
    }
    return true;
}

static int take_digits(const char **text)
{
    int number = 0;
    for (; g_ascii_isdigit(**text); ++*text)
        number = MIN(number * 10 + (**text - '0'), MAX_WIDTH + 1);
    return number;
}

bool format_parse(const char *text, Format *format, GError **error)
{
    if (strchr(text, '%'))
        return parse_time(text, format, error);
    const char *const start = text + strspn(text, " ");
    const char *rest = start;
    *format = (Format){.padding = *rest == '0' ? '0' : ' ', .decimals = -1};
    format->width = take_digits(&rest);
    if (*rest == '.' && g_ascii_isdigit(rest[1])) {
        rest++;
        format->decimals = take_digits(&rest);
        rest += *rest == 'f';
    }
    if (rest == start || rest[strspn(rest, " ")])
        return error_set(error, "unknown format after the colon; write :.2 for two decimals, :02 "
                                "for two digits, or :%%H:%%M for a time");
    if (format->width > MAX_WIDTH || format->decimals > FORMAT_MAX_DECIMALS)
        return error_set(error, "a format is past the limit of %d digits and %d decimals",
                         MAX_WIDTH, FORMAT_MAX_DECIMALS);
    return true;
}

static void write_time(const char *format, double seconds, char text[FORMAT_BYTES])
{
    const time_t time = (time_t)floor(CLAMP(seconds, 0, LAST_SECOND_OF_9999));
    struct tm fields;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    if (!gmtime_r(&time, &fields) || !strftime(text, FORMAT_BYTES, format, &fields))
        *text = '\0';
#pragma GCC diagnostic pop
}

static void write_digits(Value number, int decimals, char text[FORMAT_BYTES])
{
    char room[VALUE_NUMBER_BYTES];
    if (decimals >= 0)
        number = value_round(number, decimals);
    if (decimals >= 0 && number.kind == VALUE_DECIMAL) {
        g_snprintf(room, sizeof room, "%%.%df", decimals);
        g_ascii_formatd(text, FORMAT_BYTES, room, number.decimal);
        return;
    }
    char *const end = stpcpy(text, value_spell(number, room));
    if (decimals > 0) {
        *end = '.';
        memset(end + 1, '0', decimals);
        end[1 + decimals] = '\0';
    }
}

void format_apply(const Format *format, Value number, char text[FORMAT_BYTES])
{
    if (format->time) {
        write_time(format->time, value_double(number), text);
        return;
    }
    write_digits(number, format->decimals, text);
    const int missing = format->width - (int)strlen(text);
    if (missing > 0) {
        char *const digits = text + (format->padding == '0' && *text == '-');
        memmove(digits + missing, digits, strlen(digits) + 1);
        memset(digits, format->padding, missing);
    }
}
