#include "art/svg/mend.h"

#include <libxml/parser.h>
#include <pthread.h>
#include <string.h>

#include "art/svg/css.h"
#include "art/svg/geometry.h"
#include "art/svg/lettering.h"
#include "art/svg/links.h"
#include "art/svg/style.h"
#include "base/error.h"

#define MAX_DEPTH 256
#define AS_PNG "export it as a PNG"
#define AS_ANIMATION                                                                               \
    "only its first moment would show; export it as an animated WebP, PNG or GIF, or take the "    \
    "animation out"

/* Diagram tools offer a label as HTML or else as plain text, which they may cut short. */
static bool has_fallback(xmlNode *element)
{
    const xmlNode *other =
        svg_is(element->parent, "switch") ? xmlNextElementSibling(element) : NULL;
    g_autofree char *wanted = svg_letters(element);
    g_autofree char *offered = other ? svg_letters(other) : NULL;
    return other && (!*wanted || !svg_is(other, "text") || g_str_equal(wanted, offered));
}

static void check_element(SvgDocument *document, xmlNode *element)
{
    const char *name = (const char *)element->name;
    if (svg_is(element, "foreignObject") || svg_is(element, "flowRoot")) {
        g_autofree char *letters = svg_letters(element);
        const bool is_html = svg_is(element, "foreignObject");
        if ((*letters || (is_html && xmlFirstElementChild(element))) && !has_fallback(element))
            SVG_FLAW(
                document,
                "its %s (%s) cannot be drawn; export with text converted to outlines, or as a PNG",
                name, is_html ? "HTML inside the picture" : "flowed text");
    } else if (g_str_has_prefix(name, "animate") || svg_is(element, "set")) {
        SVG_FLAW(document, "it is animated (<%s>), and " AS_ANIMATION, name);
    } else if (g_ascii_strcasecmp(name, "meshgradient") == 0 || svg_is(element, "hatch")) {
        SVG_FLAW(document, "its %s cannot be drawn; " AS_PNG, name);
    }
}

static void check_style(SvgDocument *document, const xmlNode *element)
{
    static const char *const colors[] = {"fill", "stroke", "color", "stop-color", "flood-color"};
    for (size_t i = 0; i < G_N_ELEMENTS(colors); i++) {
        const char *color = svg_style_own(document, element, colors[i]);
        const char *plain = svg_attribute(document, element, colors[i]);
        if (color && svg_style_is_new_color(color) && (!plain || svg_style_is_new_color(plain)))
            SVG_FLAW(document, "the colour %.60s cannot be drawn; export with sRGB (hex) colours",
                     color);
    }
    static const char *const lengths[] = {"x",  "y", "width",     "height",       "cx",
                                          "cy", "r", "font-size", "stroke-width", "transform"};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths) && !svg_is(element, "svg"); i++) {
        if (strstr(svg_style_own(document, element, lengths[i]) ?: "", "calc("))
            SVG_FLAW(document, "calc() in a %s cannot be worked out; write the number, or " AS_PNG,
                     lengths[i]);
    }
    const char *clip = svg_style_own(document, element, "clip-path");
    if (clip && strchr(clip, '(') && !strstr(clip, "url("))
        SVG_FLAW(document, "clip-path: %.40s cannot be drawn; use a <clipPath>, or " AS_PNG, clip);
    const char *animation =
        svg_style_declared(element, "animation") ?: svg_style_declared(element, "animation-name");
    if (animation && !g_str_equal(animation, "none"))
        SVG_FLAW(document, "it is animated (CSS animation), and " AS_ANIMATION);
}

static double number_of(const SvgDocument *document, const xmlNode *element, const char *name,
                        SvgAxis axis)
{
    return svg_length(svg_attribute(document, element, name),
                      svg_style_font_size(document, element),
                      svg_viewport_side(document, element, axis));
}

/* Where the shape starts and how far it reaches; false if it is not a simple one. */
static bool find_span(const SvgDocument *document, const xmlNode *shape, SvgAxis axis,
                      double *start, double *side)
{
    static const char *const names[][4] = {{"x", "width", "cx", "rx"}, {"y", "height", "cy", "ry"}};
    const bool is_round = svg_is(shape, "circle") || svg_is(shape, "ellipse");
    const double radius =
        number_of(document, shape, svg_is(shape, "circle") ? "r" : names[axis][3], axis);
    *start = is_round ? number_of(document, shape, names[axis][2], axis) - radius
                      : number_of(document, shape, names[axis][0], axis);
    *side = is_round ? 2 * radius : number_of(document, shape, names[axis][1], axis);
    return is_round || svg_is(shape, "rect") || svg_is(shape, "image");
}

static double find_origin(const char *written, SvgAxis axis, double side)
{
    static const char *const edges[][2] = {{"left", "right"}, {"top", "bottom"}};
    g_auto(GStrv) words = css_split(written, SVG_BLANKS);
    const char *word = axis < g_strv_length(words) ? words[axis] : "center";
    if (strstr(written, edges[axis][0]) || strstr(written, edges[axis][1]))
        return strstr(written, edges[axis][0]) ? 0 : side;
    return g_ascii_isalpha(*word) ? side / 2 : svg_length(word, 12, side);
}

/* Versions of librsvg differ over the origin, and over lists and units in CSS; not over a matrix.
 */
static void mend_transform(SvgDocument *document, xmlNode *element)
{
    const char *origin = svg_style_own(document, element, "transform-origin");
    const char *written = svg_style_own(document, element, "transform");
    const char *box = svg_style_declared(element, "transform-box") ?: "view-box";
    if (!written || !strchr(written, '(') || (!origin && !svg_style_declared(element, "transform")))
        return;
    double pivot[2] = {0}, sides[2];
    for (SvgAxis axis = SVG_ACROSS; axis <= SVG_DOWN; axis++) {
        sides[axis] = svg_viewport_side(document, element, axis);
        if (!g_str_equal(box, "view-box") &&
            !find_span(document, element, axis, &pivot[axis], &sides[axis]))
            SVG_FLAW(document,
                     "transform-box on a <%.40s> cannot be drawn; export with transforms "
                     "flattened, or as a PNG",
                     element->name);
        pivot[axis] += find_origin(origin ?: "0 0", axis, sides[axis]);
    }
    cairo_matrix_t matrix = svg_transform_parse(written, sides);
    cairo_matrix_translate(&matrix, -pivot[0], -pivot[1]);
    matrix.x0 += pivot[0];
    matrix.y0 += pivot[1];
    g_autofree char *transform = svg_transform_spell(&matrix);
    svg_set_attribute(document, element, "transform", transform);
    svg_style_set(document, element, "transform", transform);
    svg_style_set(document, element, "transform-origin", "0 0");
}

/* librsvg does not know the unit rem. */
static void mend_font_size(SvgDocument *document, xmlNode *element)
{
    if (!strstr(svg_style_own(document, element, "font-size") ?: "", "rem"))
        return;
    g_autoptr(GString) size = g_string_new(NULL);
    SVG_APPEND(size, svg_style_font_size(document, element));
    svg_style_set(document, element, "font-size", g_string_append(size, "px")->str);
}

/* Such a line has its width at the picture's own size, and grows with the picture like the rest. */
static void mend_fixed_stroke(SvgDocument *document, xmlNode *element)
{
    if (g_strcmp0(svg_style_own(document, element, "vector-effect"), "non-scaling-stroke") != 0)
        return;
    double scale = 1;
    for (const xmlNode *node = element; node->type == XML_ELEMENT_NODE; node = node->parent) {
        const cairo_matrix_t matrix =
            svg_transform_parse(svg_attribute(document, node, "transform"), SVG_NO_PERCENTAGES);
        const char *width =
            svg_is(node->parent, "svg") ? svg_attribute(document, node->parent, "width") : NULL;
        scale *= sqrt(fabs(matrix.xx * matrix.yy - matrix.xy * matrix.yx));
        if (width && !strchr(width, '%'))
            scale *= svg_length(width, 12, 0) / svg_viewport_side(document, node, SVG_ACROSS);
    }
    g_autoptr(GString) width = g_string_new(NULL);
    SVG_APPEND(width,
               svg_length(svg_style_inherited(document, element, "stroke-width") ?: "1", 12, 0) /
                   scale);
    svg_style_set(document, element, "stroke-width", width->str);
    svg_style_set(document, element, "vector-effect", "none");
}

/* CSS may give a shape its measurements. */
static void mend_geometry(SvgDocument *document, xmlNode *element)
{
    static const char *const names[] = {"x", "y", "width", "height", "cx", "cy", "r", "rx", "ry"};
    if (!svg_is(element, "rect") && !svg_is(element, "circle") && !svg_is(element, "ellipse"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *value = svg_style_declared(element, names[i]);
        if (value && !g_ascii_isalpha(*value))
            svg_set_attribute(document, element, names[i], value);
    }
}

static void mend_background(SvgDocument *document, xmlNode *root)
{
    const char *color =
        svg_style_declared(root, "background-color") ?: svg_style_declared(root, "background");
    const char *box = svg_attribute(document, root, "viewBox") ?: "";
    double corner[2] = {0};
    if (!color || !root->children || *css_find(color, SVG_BLANKS) || strstr(color, "gradient("))
        return;
    xmlNode *rect = xmlAddPrevSibling(root->children, svg_new_element(document, "rect"));
    g_autoptr(GString) move = g_string_new("translate(");
    if (svg_read_number(&box, &corner[0]))
        svg_read_number(&box, &corner[1]);
    SVG_APPEND(move, corner[0], corner[1]);
    svg_set_attribute(document, rect, "transform", g_string_append_c(move, ')')->str);
    svg_set_attribute(document, rect, "width", "100%");
    svg_set_attribute(document, rect, "height", "100%");
    svg_set_attribute(document, rect, "style", "fill:none;stroke:none");
    svg_style_set(document, rect, "fill", color);
}

static void mend_element(SvgDocument *document, xmlNode *element)
{
    if (g_strcmp0(svg_style_own(document, element, "display"), "none") == 0 &&
        !svg_attribute(document, element, "id"))
        return;
    check_element(document, element);
    check_style(document, element);
    if (svg_is(element, "foreignObject") || svg_is(element, "flowRoot")) {
        /* So that a <switch> passes over it. */
        svg_set_attribute(document, element, "requiredExtensions", "none");
        return;
    }
    /* Browsers ignore this, and draw.io uses it to show an apology in every other program. */
    if (svg_attribute(document, element, "requiredFeatures"))
        svg_set_attribute(document, element, "requiredFeatures", NULL);
    mend_geometry(document, element);
    mend_fixed_stroke(document, element);
    mend_transform(document, element);
    mend_font_size(document, element);
    if (svg_is(element, "image") || svg_is(element, "feImage") || svg_is(element, "use"))
        svg_links_mend(document, element);
    if (svg_is(element, "text")) {
        svg_lettering_mend(document, element);
        return;
    }
    for (xmlNode *child = xmlFirstElementChild(element); child;
         child = xmlNextElementSibling(child))
        mend_element(document, child);
}

static void index_ids(SvgDocument *document, xmlNode *root)
{
    for (xmlNode *element = root; element; element = svg_next(element, root)) {
        const char *id = svg_attribute(document, element, "id");
        if (id && !g_hash_table_contains(document->by_id, id))
            g_hash_table_insert(document->by_id, g_strdup(id), element);
    }
}

bool svg_may_have_entities(GBytes *markup)
{
    size_t length;
    const char *data = g_bytes_get_data(markup, &length);
    return memmem(data, length, "<!ENTITY", 8) || memchr(data, 0, length);
}

static xmlDoc *parse(const Source *source)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, xmlInitParser);
    const int options = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING |
                        (svg_may_have_entities(source->bytes) ? 0 : XML_PARSE_HUGE);
    return xmlReadMemory((const char *)source->data, (int)source->length, NULL, NULL, options);
}

static bool is_too_deep(xmlNode *element, int levels_left)
{
    for (xmlNode *child = xmlFirstElementChild(element); child;
         child = xmlNextElementSibling(child)) {
        if (levels_left == 0 || is_too_deep(child, levels_left - 1))
            return true;
    }
    return false;
}

static GBytes *mend_tree(SvgDocument *document, GError **error)
{
    xmlNode *root = xmlDocGetRootElement(document->tree);
    if (is_too_deep(root, MAX_DEPTH)) {
        error_set(error, "its groups lie more than %d deep; " AS_PNG, MAX_DEPTH);
        return NULL;
    }
    index_ids(document, root);
    svg_style_compute(document);
    mend_element(document, root);
    mend_background(document, root);
    if (document->error) {
        g_propagate_error(error, document->error);
        return NULL;
    }
    if (!document->changed)
        return g_bytes_ref(document->source->bytes);
    xmlChar *markup;
    int length;
    xmlDocDumpMemoryEnc(document->tree, &markup, &length, "UTF-8");
    return g_bytes_new_with_free_func(markup, length, xmlFree, markup);
}

GBytes *svg_mend(const Source *source, Source *probed, Fonts **fonts, GError **error)
{
    xmlDoc *tree = parse(source);
    if (!tree) /* librsvg will say what is wrong with it. */
        return g_bytes_ref(source->bytes);
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    g_autoptr(GPtrArray) styles =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    SvgDocument document = {source, probed, fonts, tree, .by_id = by_id, strings, styles, seen};
    GBytes *markup = mend_tree(&document, error);
    xmlFreeDoc(tree);
    return markup;
}
