#include "art/svg/document.h"

#include <string.h>

#include "art/font_name.h"

Fonts *svg_fonts(SvgDocument *document)
{
    if (!*document->fonts) {
        const char *show = document->source->show_folder;
        g_autofree char *folder = show ? font_folder_find(show) : NULL;
        *document->fonts = fonts_new();
        fonts_use_folder(*document->fonts, folder);
    }
    return *document->fonts;
}

bool svg_is(const xmlNode *node, const char *name)
{
    return node && node->type == XML_ELEMENT_NODE && g_str_equal(node->name, name);
}

xmlNode *svg_next(xmlNode *element, const xmlNode *top)
{
    xmlNode *next = xmlFirstElementChild(element);
    for (; !next && element != top; element = element->parent)
        next = xmlNextElementSibling(element);
    return next;
}

static xmlAttr *find_attribute(const xmlNode *element, const char *name)
{
    xmlAttr *attribute = element->properties;
    while (attribute && !g_str_equal(attribute->name, name))
        attribute = attribute->next;
    return attribute;
}

const char *svg_attribute(const SvgDocument *document, const xmlNode *element, const char *name)
{
    const xmlAttr *attribute = find_attribute(element, name);
    if (!attribute)
        return NULL;
    const xmlNode *value = attribute->children;
    if (value && value->type == XML_TEXT_NODE && !value->next)
        return (const char *)value->content;
    xmlChar *joined = xmlNodeListGetString(document->tree, value, true);
    const char *kept = g_string_chunk_insert(document->strings, joined ? (char *)joined : "");
    xmlFree(joined);
    return kept;
}

void svg_set_attribute(SvgDocument *document, xmlNode *element, const char *name, const char *value)
{
    g_autofree char *copy = g_strdup(value);
    xmlAttr *old = find_attribute(element, name);
    if (copy)
        xmlSetNsProp(element, old ? old->ns : NULL, BAD_CAST name, BAD_CAST copy);
    else if (old)
        xmlRemoveProp(old);
    document->changed = true;
}

xmlNode *svg_new_element(SvgDocument *document, const char *name)
{
    document->changed = true;
    return xmlNewDocNode(document->tree, xmlDocGetRootElement(document->tree)->ns, BAD_CAST name,
                         NULL);
}

xmlNode *svg_target(const SvgDocument *document, const xmlNode *element)
{
    const char *link = svg_attribute(document, element, "href");
    return link && *link == '#' ? g_hash_table_lookup(document->by_id, link + 1) : NULL;
}

char *svg_letters(const xmlNode *element)
{
    xmlChar *content = xmlNodeGetContent(element);
    GString *letters = g_string_new(NULL);
    for (const char *at = (char *)content; at && *at; at = g_utf8_next_char(at)) {
        if (!g_unichar_isspace(g_utf8_get_char(at)))
            g_string_append_unichar(letters, g_utf8_get_char(at));
    }
    xmlFree(content);
    return g_string_free(letters, false);
}

void svg_append_numbers(GString *text, int count, const double *numbers)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    for (int i = 0; i < count; i++) {
        g_string_append_c(text, ' ');
        g_string_append(text, g_ascii_formatd(digits, sizeof digits, "%.7g", numbers[i]));
    }
}

bool svg_read_number(const char **text, double *number)
{
    const char *start = *text + strspn(*text, SVG_BLANKS ",");
    char *end;
    *number = g_ascii_strtod(start, &end);
    *text = end;
    return end > start && isfinite(*number);
}

double svg_length(const char *text, double em, double whole)
{
    const struct {
        const char *name;
        double pixels;
    } units[] = {{"%", whole / 100}, {"em", em},        {"ex", em / 2},
                 {"rem", 16},        {"pt", 96 / 72.0}, {"pc", 16},
                 {"in", 96},         {"cm", 96 / 2.54}, {"mm", 96 / 25.4}};
    double number;
    if (!text || !svg_read_number(&text, &number))
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_str_has_prefix(text, units[i].name))
            return number * units[i].pixels;
    }
    return number;
}

double svg_viewport_side(const SvgDocument *document, const xmlNode *element, SvgAxis axis)
{
    const xmlNode *port = element->parent;
    while (port && !svg_is(port, "svg") && !svg_is(port, "symbol"))
        port = port->parent;
    if (!port)
        return axis == SVG_ACROSS ? 300 : 150;
    const char *box = svg_attribute(document, port, "viewBox");
    double side = 0;
    for (int i = 0; box && i < 3 + (int)axis; i++)
        svg_read_number(&box, &side);
    const char *given = svg_attribute(document, port, axis == SVG_ACROSS ? "width" : "height");
    return side > 0 ? side
                    : svg_length(given ?: "100%", 12, svg_viewport_side(document, port, axis));
}
