#include "table/number.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#define MAX_LENGTH 48
#define DIGITS "0123456789"
#define FULL_WIDTH(letter) (0xfee0U + (letter))
#define MINUS_SIGN 0x2212
#define CURLY_APOSTROPHE 0x2019

static bool parse_truth(const char *text, CellNumber *number)
{
    static const char *const words[] = {"false", "true", "no", "yes"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0) {
            number->value = (double)(i % 2);
            return true;
        }
    }
    return false;
}

/* The ASCII that stands for a character of a number: a space for any gap, $ for any currency. */
static char simplify(gunichar letter)
{
    if (letter >= FULL_WIDTH('!') && letter <= FULL_WIDTH('~'))
        letter -= FULL_WIDTH(0);
    if (g_unichar_isdigit(letter))
        return (char)('0' + g_unichar_digit_value(letter));
    if (g_unichar_isspace(letter) || letter == '\'' || letter == CURLY_APOSTROPHE)
        return ' ';
    if (g_unichar_type(letter) == G_UNICODE_CURRENCY_SYMBOL)
        return '$';
    if (letter == MINUS_SIGN)
        return '-';
    return letter < 0x80 && strchr("+-().,eE", (int)letter) ? (char)letter : '\0';
}

/* Cuts off what surrounds the digits, and returns their start; NULL if it is no sign or currency.
 */
static char *strip(char *text, bool *is_negative)
{
    char around[MAX_LENGTH + 1];
    size_t count = 0, end = strlen(text);
    char *const start = text + strspn(text, "+-($ ");
    while (text + end > start && strchr("-)$ ", text[end - 1]))
        end--;
    for (const char *at = text; *at; at++) {
        if ((at < start || at >= text + end) && *at != '$' && *at != ' ')
            around[count++] = *at;
    }
    around[count] = text[end] = '\0';
    *is_negative = strcmp(around, "-") == 0 || strcmp(around, "()") == 0;
    return *is_negative || count == 0 || strcmp(around, "+") == 0 ? start : NULL;
}

/* Whether the first `length` characters are digits, in thousands if they are parted at all. */
static bool is_whole(const char *digits, size_t length)
{
    size_t at = strspn(digits, DIGITS);
    if (at >= length)
        return true;
    if (at == 0 || at > 3 || *digits == '0')
        return false;
    const char mark = digits[at];
    while (at < length && digits[at] == mark && strspn(digits + at + 1, DIGITS) == 3)
        at += 4;
    return at == length && strchr("., ", mark);
}

/* Where the decimal mark is in the first `length` characters, or `length` if there is none. */
static size_t find_decimals(const char *digits, size_t length, char usual_mark, CellNumber *number)
{
    size_t last = length;
    for (size_t i = 0; i < length; i++) {
        if (digits[i] == '.' || digits[i] == ',')
            last = i;
    }
    if (last == length)
        return length;
    const char mark = digits[last];
    if (strchr(digits, mark) != digits + last)
        return length;
    number->is_ambiguous = !digits[length] && is_whole(digits, length);
    if (number->is_ambiguous)
        return mark == usual_mark ? last : length;
    number->decimal_mark = mark;
    return last;
}

static bool parse_digits(char *digits, char usual_mark, CellNumber *number)
{
    const size_t length = strcspn(digits, "eE");
    const size_t decimals = find_decimals(digits, length, usual_mark, number);
    if (!is_whole(digits, decimals))
        return false;
    char *to = digits;
    for (size_t i = 0; digits[i]; i++) {
        if (i >= decimals || g_ascii_isdigit(digits[i]))
            *to++ = i == decimals && decimals < length ? '.' : digits[i];
    }
    *to = '\0';
    char *end;
    number->value = g_ascii_strtod(digits, &end);
    return end > digits && !*end && isfinite(number->value);
}

bool cell_number_parse(const char *text, char usual_mark, CellNumber *number)
{
    char simple[MAX_LENGTH + 1];
    size_t length = 0;
    *number = (CellNumber){0};
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        const char letter = g_ascii_isdigit(*at) ? *at : simplify(g_utf8_get_char(at));
        if (!letter || length == MAX_LENGTH)
            return parse_truth(text, number);
        simple[length++] = letter;
    }
    simple[length] = '\0';

    bool is_negative;
    char *const digits = strip(simple, &is_negative);
    if (!digits || !parse_digits(digits, usual_mark, number))
        return false;
    if (is_negative)
        number->value = 0 - number->value;
    return true;
}
