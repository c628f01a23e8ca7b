#include "art/svg/css.h"

#include <string.h>

#define COMBINATORS SVG_BLANKS ">+~"
/* Each one more can multiply the time that matching takes. */
#define MAX_COMPOUNDS 5

const char *css_find(const char *text, const char *stops)
{
    int depth = 0;
    char quote = 0;
    for (; *text; text++) {
        if (*text == '\\' && text[1])
            text++;
        else if (quote)
            quote = *text == quote ? 0 : quote;
        else if (depth == 0 && strchr(stops, *text))
            break;
        else if (*text == '"' || *text == '\'')
            quote = *text;
        else if (strchr("([{", *text))
            depth++;
        else if (strchr(")]}", *text) && depth > 0)
            depth--;
    }
    return text;
}

char **css_split(const char *text, const char *stops)
{
    GPtrArray *parts = g_ptr_array_new();
    while (*text) {
        const char *end = css_find(text, stops);
        g_autofree char *part = g_strstrip(g_strndup(text, end - text));
        if (*part)
            g_ptr_array_add(parts, g_steal_pointer(&part));
        text = *end ? end + 1 : end;
    }
    g_ptr_array_add(parts, NULL);
    return (char **)g_ptr_array_free(parts, false);
}

char *css_unquote(char *value)
{
    const size_t length = strlen(g_strstrip(value));
    if (length >= 2 && strchr("'\"", *value) && value[length - 1] == *value) {
        memmove(value, value + 1, length - 2);
        value[length - 2] = '\0';
    }
    return value;
}

void css_blank_comments(char *text)
{
    for (char *end; (text = strstr(text, "/*")) && (end = strstr(text + 2, "*/")); text = end + 2)
        memset(text, ' ', end + 2 - text);
}

static size_t name_length(const char *text)
{
    return strcspn(text, COMBINATORS ".#:[(");
}

static bool has_word(const char *list, const char *word)
{
    for (size_t length; list && *(list += strspn(list, SVG_BLANKS)); list += length) {
        length = strcspn(list, SVG_BLANKS);
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
    }
    return false;
}

static bool attribute_matches(const SvgDocument *document, char *test, const xmlNode *element)
{
    char *value = strchr(test, '=');
    if (value)
        *value++ = '\0';
    const char *found = svg_attribute(document, element, g_strstrip(test));
    return found && (!value || g_str_equal(found, css_unquote(value)));
}

static bool position_matches(const char *test, xmlNode *element)
{
    if (g_str_equal(test, "root"))
        return element->parent->type == XML_DOCUMENT_NODE;
    if (g_str_equal(test, "last-child"))
        return !xmlNextElementSibling(element);
    gint64 place = g_str_equal(test, "first-child");
    if (g_str_has_prefix(test, "nth-child("))
        place = g_ascii_strtoll(strchr(test, '(') + 1, NULL, 10);
    for (; element && place > 0; place--)
        element = xmlPreviousElementSibling(element);
    return !element && place == 0;
}

/* Like rect.big#door[x]:first-child */
static bool compound_matches(const SvgDocument *document, const char *at, xmlNode *element)
{
    bool matches = true;
    while (matches && *at && !strchr(COMBINATORS, *at)) {
        const char kind = strchr(".#:[", *at) ? *at++ : '\0';
        const char *end = css_find(at, kind == '[' ? "]" : COMBINATORS ".#:[");
        g_autofree char *name = g_strndup(at, end - at);
        if (kind == '.' || kind == '#')
            matches =
                has_word(svg_attribute(document, element, kind == '.' ? "class" : "id"), name);
        else if (kind == '[')
            matches = attribute_matches(document, name, element);
        else if (kind == ':')
            matches = position_matches(name, element);
        else
            matches = *name == '*' || svg_is(element, name);
        at = end + (*end == ']');
    }
    return matches;
}

typedef struct {
    const char *text;
    char combinator; /* between it and the one before */
} Compound;

static int split_compounds(const char *selector, Compound *compounds)
{
    int count = 0;
    while (*selector) {
        if (count == MAX_COMPOUNDS)
            return 0;
        Compound *compound = &compounds[count++];
        compound->combinator = ' ';
        for (; *selector && strchr(COMBINATORS, *selector); selector++)
            compound->combinator = g_ascii_isspace(*selector) ? compound->combinator : *selector;
        compound->text = selector;
        selector = css_find(selector, COMBINATORS);
    }
    return count;
}

static bool chain_matches(const SvgDocument *document, const Compound *compounds, int last,
                          xmlNode *element)
{
    if (!compound_matches(document, compounds[last].text, element))
        return false;
    if (last == 0)
        return true;
    const char combinator = compounds[last].combinator;
    do {
        element = strchr("+~", combinator) ? xmlPreviousElementSibling(element) : element->parent;
        if (!element || element->type != XML_ELEMENT_NODE)
            return false;
        if (chain_matches(document, compounds, last - 1, element))
            return true;
    } while (strchr(" ~", combinator));
    return false;
}

bool css_matches(const SvgDocument *document, const char *selector, xmlNode *element)
{
    Compound compounds[MAX_COMPOUNDS];
    const int count = split_compounds(selector, compounds);
    return count > 0 && chain_matches(document, compounds, count - 1, element);
}

int css_specificity(const char *selector)
{
    int weight = 0;
    for (const char *at = selector; *at && weight < 1 << 24; at++) {
        const bool starts = at == selector || strchr(COMBINATORS, at[-1]);
        weight += *at == '#'           ? 1 << 16
                  : strchr(".:[", *at) ? 1 << 8
                                       : starts && g_ascii_isalpha(*at);
    }
    return weight;
}

char *css_required_class(const char *selector)
{
    Compound compounds[MAX_COMPOUNDS];
    const int count = split_compounds(selector, compounds);
    const char *dot = count ? css_find(compounds[count - 1].text, ".") : "";
    return *dot ? g_strndup(dot + 1, name_length(dot + 1)) : g_strdup("");
}
