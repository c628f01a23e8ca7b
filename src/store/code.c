#include "store/code.h"

#include <glib.h>
#include <string.h>

#define RADIX (sizeof CODE_ALPHABET - 1)
#define HALF (CODE_SYMBOLS / 2)

static void put_symbol(Code *code, int position, char symbol)
{
    code->text[HALF] = '-';
    code->text[position + (position >= HALF)] = symbol;
}

Code code_from_bits(uint64_t bits)
{
    Code code = {0};
    for (int i = 0; i < CODE_SYMBOLS; i++, bits /= RADIX)
        put_symbol(&code, i, CODE_ALPHABET[bits % RADIX]);
    return code;
}

Code code_in_slot(Code code, const CodeSlot *slot)
{
    g_autofree char *text = g_strdup_printf("%s%.8s", slot->secret, code.text);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    hash[6] = '\0';
    uint64_t end = g_ascii_strtoull(hash, NULL, 16) + slot->number;
    for (int i = CODE_SYMBOLS - 3; i < CODE_SYMBOLS; i++, end /= RADIX)
        put_symbol(&code, i, CODE_ALPHABET[end % RADIX]);
    return code;
}

bool code_parse(const char *typed, Code *code)
{
    g_autofree char *valid = g_utf8_make_valid(typed, -1);
    g_autofree char *plain = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    Code parsed = {0};
    int count = 0;
    for (const char *c = plain; *c; c = g_utf8_next_char(c)) {
        if (!g_unichar_isalnum(g_utf8_get_char(c)))
            continue;
        const char symbol = g_ascii_toupper(*c);
        if (count == CODE_SYMBOLS || !strchr(CODE_ALPHABET, symbol))
            return false;
        put_symbol(&parsed, count++, symbol);
    }
    if (count < CODE_SYMBOLS)
        return false;
    *code = parsed;
    return true;
}
