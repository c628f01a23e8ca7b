#include "art/typography.h"

#include <fontconfig/fontconfig.h>
#include <string.h>

#define VIRAMA_CLASS 9
#define KHMER_BANTOC 0x17cb
#define MYANMAR_ASAT 0x103a

static void add(PangoAttrList *list, PangoAttribute *attribute, size_t start, size_t end)
{
    attribute->start_index = start;
    attribute->end_index = end;
    pango_attr_list_change(list, attribute);
}

/* Kana and Hangul tell the language; failing those, the first whose own set has most letters. */
static const char *guess_han_language(const char *text)
{
    static const char *const languages[] = {"zh-cn", "zh-tw", "ja"};
    int known[G_N_ELEMENTS(languages)] = {0};
    bool found = false;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        const GUnicodeScript script = g_unichar_get_script(character);
        if (script == G_UNICODE_SCRIPT_HIRAGANA || script == G_UNICODE_SCRIPT_KATAKANA)
            return "ja";
        if (script == G_UNICODE_SCRIPT_HANGUL)
            return "ko";
        found |= script == G_UNICODE_SCRIPT_HAN;
        for (size_t i = 0; script == G_UNICODE_SCRIPT_HAN && i < G_N_ELEMENTS(languages); i++)
            known[i] +=
                FcCharSetHasChar(FcLangGetCharSet((const FcChar8 *)languages[i]), character);
    }
    size_t best = 0;
    for (size_t i = 1; i < G_N_ELEMENTS(languages); i++)
        best = known[i] > known[best] ? i : best;
    return found ? languages[best] : NULL;
}

static const char *language_of_family(const char *family)
{
    static const char *const regions[][2] = {
        {" SC", "zh-cn"}, {" TC", "zh-tw"}, {" HK", "zh-hk"}, {" JP", "ja"}, {" KR", "ko"}};
    const char *last = strrchr(family, ' ');
    for (size_t i = 0; last && i < G_N_ELEMENTS(regions); i++) {
        if (g_ascii_strcasecmp(last, regions[i][0]) == 0)
            return regions[i][1];
    }
    return NULL;
}

/* Only wide characters and their spaces are marked, so that letters and digits keep their font. */
static void mark_language(PangoAttrList *list, const char *text, const char *line,
                          const char *family)
{
    g_autofree char *alone = g_strndup(line, strcspn(line, "\n"));
    const char *guess = guess_han_language(alone);
    if (!guess)
        return;
    PangoLanguage *language = pango_language_from_string(language_of_family(family) ?: guess);
    bool wide = false;
    for (const char *at = line; *at && *at != '\n'; at = g_utf8_next_char(at)) {
        wide = g_unichar_iswide(g_utf8_get_char(at)) || (wide && *at == ' ');
        if (wide)
            add(list, pango_attr_language_new(language), at - text, g_utf8_next_char(at) - text);
    }
}

/* Thai, Lao, Khmer and Burmese, which put no spaces between words. */
static bool is_unspaced(gunichar character)
{
    return g_unichar_break_type(character) == G_UNICODE_BREAK_COMPLEX_CONTEXT;
}

/* Whether `letter` belongs to the syllable of `before`. */
static bool is_joined(gunichar before, gunichar letter, gunichar after)
{
    const bool leading_vowel =
        (before >= 0xe40 && before <= 0xe44) || (before >= 0xec0 && before <= 0xec4);
    const bool stacks = g_unichar_combining_class(before) == VIRAMA_CLASS && before != MYANMAR_ASAT;
    return g_unichar_isalpha(letter) &&
           (leading_vowel || stacks || after == KHMER_BANTOC || after == MYANMAR_ASAT);
}

static bool is_unit(gunichar character)
{
    return character == '%' || g_unichar_type(character) == G_UNICODE_CURRENCY_SYMBOL;
}

/* Whether a space before `rest` is inside a price: "€ 5", "5 €" or "1 299". */
static bool is_inside_price(gunichar before, const char *rest)
{
    const gunichar after = g_utf8_get_char(rest);
    if (!g_unichar_isdigit(before))
        return before != '%' && is_unit(before) && g_unichar_isdigit(after);
    return strspn(rest, "0123456789") == 3 ||
           (is_unit(after) && !g_ascii_isdigit(*g_utf8_next_char(rest)));
}

PangoAttrList *typography_attributes(const char *text, const char *family)
{
    PangoAttrList *list = pango_attr_list_new();
    const char *earlier = text;
    gunichar before = '\n';
    bool in_amount = false; /* so that in "5 € 7 €" the sign keeps to one number */
    for (const char *at = text; *at; earlier = at, at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        const char *rest = g_utf8_next_char(at);
        if (before == '\n')
            mark_language(list, text, at, family);
        if (character == ' ' && *rest && !(in_amount && is_unit(before)) &&
            is_inside_price(before, rest))
            add(list, pango_attr_allow_breaks_new(false), earlier - text,
                g_utf8_next_char(rest) - text);
        else if (before != '\n' && before != ' ' &&
                 is_joined(before, character, g_utf8_get_char(rest)))
            add(list, pango_attr_allow_breaks_new(false), earlier - text, rest - text);
        in_amount = g_unichar_isdigit(character) ||
                    (in_amount && (is_unit(character) || (character == ' ' && !is_unit(before))));
        before = character;
    }
    return list;
}

bool typography_splits_word(PangoLayout *layout)
{
    const char *text = pango_layout_get_text(layout), *earlier = text;
    const PangoLogAttr *attributes = pango_layout_get_log_attrs_readonly(layout, NULL);
    for (GSList *item = pango_layout_get_lines_readonly(layout)->next; item; item = item->next) {
        const PangoLayoutLine *line = item->data;
        const char *start = text + line->start_index;
        attributes += g_utf8_pointer_to_offset(earlier, start);
        earlier = start;
        if (!line->is_paragraph_start && !attributes->is_line_break &&
            !is_unspaced(g_utf8_get_char(start)))
            return true;
    }
    return false;
}
