#include "formula/value.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "formula/arithmetic.h"

#define DIGITS "0123456789"
#define BLANKS " \t"

static bool parse_number(const char *text, char point, Value *number)
{
    char plain[2 * VALUE_NUMBER_BYTES];
    if (g_strlcpy(plain, text + strspn(text, BLANKS), sizeof plain) >= sizeof plain)
        return false;
    g_strchomp(plain);
    const bool is_true = g_ascii_strcasecmp(plain, "true") == 0;
    if (is_true || g_ascii_strcasecmp(plain, "false") == 0) {
        *number = value_whole(is_true);
        return true;
    }

    char *const digits = plain + (*plain == '-' || *plain == '+');
    char *const mark = digits + strspn(digits, DIGITS);
    const bool has_point = *mark == point || *mark == '.';
    const size_t decimals = has_point ? strspn(mark + 1, DIGITS) : 0;
    if (mark[has_point + decimals] || (mark == digits && !decimals))
        return false;
    if (has_point && strspn(mark + 1, "0") < decimals) {
        *mark = '.';
        *number = value_number(g_ascii_strtod(plain, NULL));
        return true;
    }
    /* A longer run of digits is a code, which rounding would confuse with its neighbours. */
    int64_t whole = 0;
    for (const char *digit = digits; digit < mark; digit++) {
        if (__builtin_mul_overflow(whole, 10, &whole) ||
            __builtin_add_overflow(whole, *plain == '-' ? '0' - *digit : *digit - '0', &whole))
            return false;
    }
    *number = value_whole(whole);
    return true;
}

Value value_written(const char *text, char point)
{
    Value value = value_text(text);
    parse_number(text, point, &value);
    value.text = text;
    return value;
}

const char *value_spell(Value value, char room[VALUE_NUMBER_BYTES])
{
    if (value.text)
        return value.text;
    if (value.kind == VALUE_DECIMAL)
        return g_ascii_formatd(room, VALUE_NUMBER_BYTES, "%.15g", value.decimal);
    /* By hand, as every label on the stage comes through here in every frame. */
    char *first = room + VALUE_NUMBER_BYTES - 1;
    uint64_t rest = value.whole < 0 ? -(uint64_t)value.whole : (uint64_t)value.whole;
    *first = '\0';
    do {
        *--first = (char)('0' + rest % 10);
    } while (rest /= 10);
    if (value.whole < 0)
        *--first = '-';
    return first;
}

/* In any letter case, as a spreadsheet does. GLib's own folding would allocate. */
static int compare_letters(const char *a, const char *b)
{
    for (; *a && *b; a = g_utf8_find_next_char(a, NULL), b = g_utf8_find_next_char(b, NULL)) {
        const gunichar first = g_unichar_tolower(g_utf8_get_char_validated(a, -1));
        const gunichar second = g_unichar_tolower(g_utf8_get_char_validated(b, -1));
        if (first != second)
            return first < second ? -1 : 1;
    }
    return (*a != '\0') - (*b != '\0');
}

int value_compare(Value a, Value b)
{
    if (a.kind == VALUE_TEXT && !b.text)
        a = value_written(a.text, '.');
    if (b.kind == VALUE_TEXT && !a.text)
        b = value_written(b.text, '.');
    if (a.kind == VALUE_TEXT || b.kind == VALUE_TEXT) {
        char first[VALUE_NUMBER_BYTES], second[VALUE_NUMBER_BYTES];
        return compare_letters(value_spell(a, first), value_spell(b, second));
    }
    if (a.kind == VALUE_WHOLE && b.kind == VALUE_WHOLE)
        return (a.whole > b.whole) - (a.whole < b.whole);
    return (value_double(a) > value_double(b)) - (value_double(a) < value_double(b));
}

bool value_same(Value a, Value b)
{
    return a.kind == b.kind && a.whole == b.whole && g_strcmp0(a.text, b.text) == 0;
}

size_t text_copy(char *room, size_t room_bytes, const char *text)
{
    size_t length = strnlen(text, room_bytes - 1);
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    memmove(room, text, length);
    room[length] = '\0';
    return length;
}

Value value_keep(Value value, char *room, size_t room_bytes)
{
    value.rate = 0;
    if (value.text) {
        text_copy(room, room_bytes, value.text);
        value.text = room;
    }
    return value;
}

Value value_round(Value value, int decimals)
{
    if (value.kind != VALUE_DECIMAL && decimals >= 0)
        return value_whole(value.whole);
    Value unit = value_whole(1);
    for (int i = 0; i < ABS(decimals); i++)
        unit = value_multiply(unit, value_whole(10));
    const Value units = decimals < 0 ? value_divide(value, unit) : value_multiply(value, unit);
    if (decimals >= 0 && fabs(value_double(units)) >= EXACT_DOUBLES)
        return value_number(value.decimal);
    const Value rounded = value_number(round(value_double(units)));
    return decimals < 0 ? value_multiply(rounded, unit) : value_divide(rounded, unit);
}

int64_t value_nearest_whole(Value value)
{
    const Value whole = value_round(value, 0);
    if (whole.kind == VALUE_WHOLE)
        return whole.whole;
    return whole.decimal > 0 ? INT64_MAX : INT64_MIN;
}
