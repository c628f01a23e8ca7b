#include "world/tally.h"

#include <glib.h>
#include <string.h>

#define KEY_BYTES 256

/* How the key's line starts. Returns the length of that. */
static size_t spell_key(const char *key, char start[KEY_BYTES + 1])
{
    const size_t length = text_copy(start, KEY_BYTES, key);
    g_strdelimit(start, "\t\n", ' ');
    memcpy(start + length, "\t", sizeof "\t");
    return length + 1;
}

static const char *next_line(const char *line)
{
    const char *const end = strchrnul(line, '\n');
    return *end ? end + 1 : end;
}

bool tally_read(const char *tally, const char *key, Value *number)
{
    char start[KEY_BYTES + 1];
    const size_t length = spell_key(key, start);
    for (const char *line = tally; *line; line = next_line(line)) {
        if (strncmp(line, start, length) == 0) {
            char *end;
            const int64_t whole = g_ascii_strtoll(line + length, &end, 10);
            *number = *end == '\n' ? value_whole(whole)
                                   : value_number(g_ascii_strtod(line + length, NULL));
            return true;
        }
    }
    return false;
}

bool tally_write(const char *tally, const char *key, Value number, char changed[LIMIT_TEXT_BYTES])
{
    char room[VALUE_NUMBER_BYTES];
    const size_t start_length = spell_key(key, changed);
    number.text = NULL;
    char *end = stpcpy(stpcpy(changed + start_length, value_spell(number, room)), "\n");
    for (const char *line = tally; *line; line = next_line(line)) {
        const size_t length = (size_t)(next_line(line) - line);
        if (strncmp(line, changed, start_length) == 0)
            continue;
        if (end + length >= changed + LIMIT_TEXT_BYTES)
            return false;
        *(end = mempcpy(end, line, length)) = '\0';
    }
    return true;
}
