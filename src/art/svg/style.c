#include "art/svg/style.h"

#include <string.h>

#include "art/svg/css.h"
#include "art/svg/links.h"

#define DEFAULT_FONT_SIZE 12 /* librsvg's */
#define INLINE_WEIGHT (1 << 28)
#define IMPORTANT_WEIGHT (1 << 29)
#define MAX_SUBSTITUTIONS 64
#define MAX_VALUE_BYTES 65536
#define MAX_COPIED_ELEMENTS 20000

typedef struct {
    const char *property, *value;
    bool important;
} Declaration;

typedef struct {
    const char *selector;
    GArray *declarations;
    int specificity, order;
    bool in_media; /* which librsvg passes over */
} Rule;

/* An element's `_private` is a table of these, by property. */
typedef struct {
    const char *value;
    int64_t rank;
    bool in_media;
} Winner;

typedef struct {
    SvgDocument *document;
    GHashTable *rules_by_class; /* arrays of Rule */
    int rule_count, copied_elements;
} Cascade;

static void declare(SvgDocument *document, GArray *list, const char *property, const char *value,
                    bool important)
{
    const Declaration declaration = {g_string_chunk_insert_const(document->strings, property),
                                     g_string_chunk_insert(document->strings, value), important};
    g_array_append_val(list, declaration);
}

/* "italic bold 12px/1.2 Brand, serif" */
static void declare_font(SvgDocument *document, GArray *list, const char *font, bool important)
{
    declare(document, list, "font-weight", "normal", important);
    declare(document, list, "font-style", "normal", important);
    for (const char *end; *(end = css_find(font, SVG_BLANKS)); font = end + 1) {
        g_autofree char *word = g_strndup(font, end - font);
        const bool is_number = *word && !word[strspn(word, "0123456789")];
        if (is_number || g_str_has_prefix(word, "bold")) {
            declare(document, list, "font-weight", word, important);
        } else if (g_str_equal(word, "italic") || g_str_equal(word, "oblique")) {
            declare(document, list, "font-style", word, important);
        } else if (g_ascii_isdigit(*word) || *word == '.') {
            declare(document, list, "font-size", g_strdelimit(word, "/", '\0'), important);
            declare(document, list, "font-family", end + 1, important);
            return;
        }
    }
}

/* A colour that librsvg drops, leaving the one that was declared before it. */
static bool has_fallback(const GArray *list, const char *property, const char *value)
{
    for (guint i = 0; i < list->len && svg_style_is_new_color(value); i++) {
        if (g_str_equal(g_array_index(list, Declaration, i).property, property))
            return true;
    }
    return false;
}

static GArray *parse_declarations(SvgDocument *document, const char *text)
{
    GArray *list = g_array_new(false, false, sizeof(Declaration));
    g_auto(GStrv) parts = css_split(text, ";");
    for (char **part = parts; *part; part++) {
        char *value = strchr(*part, ':');
        if (!value)
            continue;
        *value++ = '\0';
        char *important = strstr(value, "!important");
        if (important)
            *important = '\0';
        const char *property = g_strstrip(*part);
        if (!has_fallback(list, property, g_strstrip(value)))
            declare(document, list, property, value, important);
        if (g_str_equal(property, "font"))
            declare_font(document, list, value, important);
    }
    return list;
}

static void rule_finish(void *rule)
{
    g_array_unref(((Rule *)rule)->declarations);
}

static void add_rules(Cascade *cascade, const char *selectors, GArray *declarations, bool in_media)
{
    g_auto(GStrv) list = css_split(selectors, ",");
    for (char **selector = list; *selector; selector++) {
        g_autofree char *class = css_required_class(*selector);
        GArray *rules = g_hash_table_lookup(cascade->rules_by_class, class);
        if (!rules) {
            rules = g_array_new(false, false, sizeof(Rule));
            g_array_set_clear_func(rules, rule_finish);
            g_hash_table_insert(cascade->rules_by_class, g_steal_pointer(&class), rules);
        }
        const Rule rule = {g_string_chunk_insert(cascade->document->strings, *selector),
                           g_array_ref(declarations), css_specificity(*selector),
                           cascade->rule_count++, in_media};
        g_array_append_val(rules, rule);
    }
}

static const char *value_in(const GArray *declarations, const char *property)
{
    const char *value = "";
    for (guint i = 0; i < declarations->len; i++) {
        const Declaration *declaration = &g_array_index(declarations, Declaration, i);
        value = g_str_equal(declaration->property, property) ? declaration->value : value;
    }
    return value;
}

static bool is_for_screens(const char *head)
{
    return g_str_equal(head, "@media screen") || g_str_equal(head, "@media all") ||
           (g_str_has_prefix(head, "@media") && strstr(head, "color-scheme") &&
            strstr(head, "light"));
}

static void read_sheet(Cascade *cascade, const char *text, bool in_media)
{
    for (const char *open; *(open = css_find(text, "{;"));) {
        const char *close = *open == '{' ? css_find(open + 1, "}") : open;
        g_autofree char *head = g_strstrip(g_strndup(text, open - text));
        g_autofree char *body = g_strndup(open + 1, MAX(close - open - 1, 0));
        text = *close ? close + 1 : close;
        if (!in_media && is_for_screens(head)) {
            read_sheet(cascade, body, true);
        } else if (*head != '@' || g_str_equal(head, "@font-face")) {
            g_autoptr(GArray) list = parse_declarations(cascade->document, body);
            if (*head != '@')
                add_rules(cascade, head, list, in_media);
            else
                svg_links_add_font(cascade->document, value_in(list, "font-family"),
                                   value_in(list, "src"), value_in(list, "font-weight"),
                                   value_in(list, "font-style"));
        }
    }
}

static void offer(SvgDocument *document, xmlNode *element, const char *property, Winner offered)
{
    if (!element->_private) {
        element->_private = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
        g_ptr_array_add(document->styles, element->_private);
    }
    const Winner *winner = g_hash_table_lookup(element->_private, property);
    if (!winner || winner->rank <= offered.rank)
        g_hash_table_insert(element->_private, (char *)property,
                            g_memdup2(&offered, sizeof offered));
}

static void apply(SvgDocument *document, xmlNode *element, const Rule *rule)
{
    for (guint i = 0; i < rule->declarations->len; i++) {
        const Declaration *declaration = &g_array_index(rule->declarations, Declaration, i);
        const int64_t weight = rule->specificity + declaration->important * IMPORTANT_WEIGHT;
        offer(document, element, declaration->property,
              (Winner){declaration->value, weight << 32 | rule->order, rule->in_media});
    }
}

static void apply_class(Cascade *cascade, xmlNode *element, const char *class)
{
    const GArray *rules = g_hash_table_lookup(cascade->rules_by_class, class);
    for (guint i = 0; rules && i < rules->len; i++) {
        const Rule *rule = &g_array_index(rules, Rule, i);
        if (css_matches(cascade->document, rule->selector, element))
            apply(cascade->document, element, rule);
    }
}

static void style_element(Cascade *cascade, xmlNode *element)
{
    SvgDocument *document = cascade->document;
    g_auto(GStrv) classes = css_split(svg_attribute(document, element, "class") ?: "", SVG_BLANKS);
    apply_class(cascade, element, "");
    for (char **class = classes; *class; class ++)
        apply_class(cascade, element, *class);
    g_autofree char *text = g_strdup(svg_attribute(document, element, "style"));
    if (!text)
        return;
    css_blank_comments(text);
    g_autoptr(GArray) declarations = parse_declarations(document, text);
    apply(document, element, &(Rule){.declarations = declarations, .specificity = INLINE_WEIGHT});
}

static gboolean is_variable(void *property, G_GNUC_UNUSED void *winner, G_GNUC_UNUSED void *data)
{
    return g_str_has_prefix(property, "--");
}

static bool has_local_variables(const xmlNode *element)
{
    for (; element->parent->type == XML_ELEMENT_NODE; element = element->parent) {
        if (element->_private && g_hash_table_find(element->_private, is_variable, NULL))
            return true;
    }
    return false;
}

/* What a <use> shows takes its variables from there, so it gets a copy of its own to show. */
static void copy_target(Cascade *cascade, xmlNode *use)
{
    SvgDocument *document = cascade->document;
    xmlNode *target = svg_target(document, use);
    if (!target || cascade->copied_elements > MAX_COPIED_ELEMENTS || !has_local_variables(use))
        return;
    xmlNode *copy = xmlDocCopyNode(target, document->tree, true);
    for (xmlNode *element = copy; element; element = svg_next(element, copy))
        cascade->copied_elements++;
    g_autofree char *link = g_strdup_printf("#diorama-copy-%d", cascade->copied_elements);
    svg_set_attribute(document, copy, "id", link + 1);
    svg_set_attribute(document, use, "href", link);
    xmlAddChild(xmlAddChild(use, svg_new_element(document, "defs")), copy);
}

static const char *find_variable(const xmlNode *element, const char *name)
{
    const char *value = NULL;
    for (; !value && element->type == XML_ELEMENT_NODE; element = element->parent)
        value = svg_style_declared(element, name);
    return value;
}

/* NULL if there is nothing to write out. */
static char *substitute(const xmlNode *element, const char *written)
{
    if (!strstr(written, "var(") && !strstr(written, "light-dark("))
        return NULL;
    g_autoptr(GString) value = g_string_new(written);
    for (int i = 0; i < MAX_SUBSTITUTIONS && value->len < MAX_VALUE_BYTES; i++) {
        const char *call = strstr(value->str, "var(") ?: strstr(value->str, "light-dark(");
        if (!call)
            return g_strdup(g_strstrip(value->str));
        const char *start = strchr(call, '(') + 1, *end = css_find(start, ")");
        const char *comma = css_find(start, ",)");
        g_autofree char *first = g_strstrip(g_strndup(start, comma - start));
        g_autofree char *rest = comma < end ? g_strndup(comma + 1, end - comma - 1) : NULL;
        const char *replacement = *call == 'v' ? find_variable(element, first) ?: rest : first;
        if (!replacement)
            break;
        const gssize at = call - value->str;
        g_string_insert(g_string_erase(value, at, end - call + !!*end), at, replacement);
    }
    return g_strdup("inherit");
}

static void write_declaration(SvgDocument *document, xmlNode *element, const char *property,
                              const char *value)
{
    g_autofree char *style = g_strdup_printf(
        "%s;%s:%s !important", svg_attribute(document, element, "style") ?: "", property, value);
    svg_set_attribute(document, element, "style", style + strspn(style, "; "));
}

static void write_out(SvgDocument *document, xmlNode *element, bool all)
{
    for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next) {
        const char *name = (const char *)attribute->name;
        g_autofree char *value = g_str_equal(name, "style") || g_str_equal(name, "href")
                                     ? NULL
                                     : substitute(element, svg_attribute(document, element, name));
        if (value)
            svg_set_attribute(document, element, name, value);
    }
    if (!element->_private)
        return;
    GHashTableIter iter;
    void *property, *data;
    for (g_hash_table_iter_init(&iter, element->_private);
         g_hash_table_iter_next(&iter, &property, &data);) {
        Winner *winner = data;
        if (is_variable(property, NULL, NULL))
            continue;
        g_autofree char *value = substitute(element, winner->value);
        if (value)
            winner->value = g_string_chunk_insert(document->strings, value);
        if (value || ((all || winner->in_media) && !g_str_equal(property, "font")))
            write_declaration(document, element, property, winner->value);
    }
}

void svg_style_compute(SvgDocument *document)
{
    g_autoptr(GHashTable) rules =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    Cascade cascade = {.document = document, .rules_by_class = rules};
    xmlNode *root = xmlDocGetRootElement(document->tree);
    for (xmlNode *element = root; element; element = svg_next(element, root)) {
        char *sheet = svg_is(element, "style") ? (char *)xmlNodeGetContent(element) : NULL;
        if (sheet) {
            css_blank_comments(sheet);
            read_sheet(&cascade, sheet, false);
            xmlFree(sheet);
        }
    }
    for (xmlNode *element = root; element; element = svg_next(element, root)) {
        style_element(&cascade, element);
        if (svg_is(element, "use"))
            copy_target(&cascade, element);
    }
    for (xmlNode *element = root; element; element = svg_next(element, root))
        write_out(document, element, false);
}

bool svg_style_is_new_color(const char *value)
{
    static const char *const starts[] = {"color(", "color-mix(", "hwb(",  "lab(",
                                         "lch(",   "oklab(",     "oklch("};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        if (g_str_has_prefix(value, starts[i]))
            return true;
    }
    return false;
}

const char *svg_style_declared(const xmlNode *element, const char *property)
{
    const Winner *winner =
        element->_private ? g_hash_table_lookup(element->_private, property) : NULL;
    return winner ? winner->value : NULL;
}

const char *svg_style_own(const SvgDocument *document, const xmlNode *element, const char *property)
{
    return svg_style_declared(element, property) ?: svg_attribute(document, element, property);
}

const char *svg_style_inherited(const SvgDocument *document, const xmlNode *element,
                                const char *property)
{
    for (; element->type == XML_ELEMENT_NODE; element = element->parent) {
        const char *value = svg_style_own(document, element, property);
        if (value && !g_str_equal(value, "inherit"))
            return value;
    }
    return NULL;
}

double svg_style_font_size(const SvgDocument *document, const xmlNode *element)
{
    if (element->type != XML_ELEMENT_NODE)
        return DEFAULT_FONT_SIZE;
    const double outer = svg_style_font_size(document, element->parent);
    const double size = svg_length(svg_style_own(document, element, "font-size"), outer, outer);
    return size > 0 ? size : outer;
}

void svg_style_set(SvgDocument *document, xmlNode *element, const char *property, const char *value)
{
    value = g_string_chunk_insert(document->strings, value);
    offer(document, element, property, (Winner){value, INT64_MAX, false});
    write_declaration(document, element, property, value);
}

void svg_style_rename(SvgDocument *document, xmlNode *element, const char *name)
{
    write_out(document, element, true);
    xmlNodeSetName(element, BAD_CAST name);
    document->changed = true;
}
