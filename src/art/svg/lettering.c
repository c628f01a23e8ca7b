#include "art/svg/lettering.h"

#include <string.h>

#include "art/canvas.h"
#include "art/svg/css.h"
#include "art/svg/geometry.h"
#include "art/svg/links.h"
#include "art/svg/runs.h"
#include "art/svg/style.h"

enum {
    EMOJI_SELECTOR = 0xfe0f,
    FIRST_EMOJI = 0x1f000,
    LAST_EMOJI = 0x1faff
};

/* The glyphs that move as one: a letter with its accents, or a ligature. In user units. */
typedef struct {
    const SvgRun *run;
    PangoGlyphItem *item;
    int first, count; /* of the item's glyphs */
    double x, y;      /* on a path: along it, and below it */
    double width, stretch;
    bool starts_chunk; /* a part that is anchored by itself */
} Cluster;

static Cluster *cluster_at(GArray *clusters, guint index)
{
    return &g_array_index(clusters, Cluster, index);
}

static const char *letters_of(const Cluster *cluster)
{
    return cluster->run->letters->str + cluster->item->item->offset +
           cluster->item->glyphs->log_clusters[cluster->first];
}

static void add_clusters(GArray *clusters, const SvgRun *run)
{
    for (GSList *link = pango_layout_get_line_readonly(run->layout, 0)->runs; link;
         link = link->next) {
        PangoGlyphItem *item = link->data;
        const PangoGlyphString *glyphs = item->glyphs;
        for (int i = 0; i < glyphs->num_glyphs && item->item->analysis.font; i++) {
            const Cluster fresh = {.run = run, .item = item, .first = i, .stretch = 1};
            if (i == 0 || glyphs->log_clusters[i] != glyphs->log_clusters[i - 1])
                g_array_append_val(clusters, fresh);
            Cluster *cluster = cluster_at(clusters, clusters->len - 1);
            cluster->count++;
            cluster->width += pango_units_to_double(glyphs->glyphs[i].geometry.width) * run->scale;
        }
    }
}

static GArray *line_up(GArray *runs)
{
    GArray *clusters = g_array_new(false, false, sizeof(Cluster));
    double x = 0, y = 0;
    for (guint i = 0; i < runs->len; i++) {
        const SvgRun *run = &g_array_index(runs, SvgRun, i);
        const bool new_path = run->path && (i == 0 || run[-1].path != run->path);
        x = (!isnan(run->x) ? run->x : new_path ? 0 : x) + run->dx;
        y = (new_path ? 0 : isnan(run->y) || run->path ? y : run->y) + run->dy;
        const guint first = clusters->len;
        add_clusters(clusters, run);
        for (guint j = first; j < clusters->len; j++) {
            Cluster *cluster = cluster_at(clusters, j);
            cluster->starts_chunk = j == first && (new_path || !isnan(run->x) || !isnan(run->y));
            cluster->x = x;
            cluster->y = y;
            /* Spacing would part Arabic letters where they join. */
            const bool joins = cluster->item->item->analysis.script == G_UNICODE_SCRIPT_ARABIC;
            x += cluster->width + !joins * run->letter_spacing +
                 (*letters_of(cluster) == ' ') * run->word_spacing;
        }
    }
    return clusters;
}

static double span_of(const Cluster *first, const Cluster *end)
{
    return end[-1].x + end[-1].width + end[-1].run->letter_spacing - first->x;
}

static void set_length(const SvgDocument *document, Cluster *first, Cluster *end)
{
    const xmlNode *owner = first->run->element;
    while (!svg_is(owner, "text") && !svg_attribute(document, owner, "textLength"))
        owner = owner->parent;
    const double wanted = svg_length(svg_attribute(document, owner, "textLength"),
                                     svg_style_font_size(document, owner),
                                     svg_viewport_side(document, owner, SVG_ACROSS));
    const double span = span_of(first, end), start = first->x;
    const bool stretches =
        g_strcmp0(svg_attribute(document, owner, "lengthAdjust"), "spacingAndGlyphs") == 0;
    for (Cluster *cluster = first; wanted > 0 && span > 0 && cluster < end; cluster++) {
        if (stretches) {
            cluster->stretch = wanted / span;
            cluster->width *= cluster->stretch;
            cluster->x = start + (cluster->x - start) * cluster->stretch;
        } else if (cluster > first) {
            cluster->x += (wanted - span) * (double)(cluster - first) / (double)(end - first - 1);
        }
    }
}

static void anchor_chunks(const SvgDocument *document, GArray *clusters)
{
    for (guint start = 0, end = 1; start < clusters->len; start = end++) {
        while (end < clusters->len && !cluster_at(clusters, end)->starts_chunk)
            end++;
        Cluster *first = cluster_at(clusters, start), *past = cluster_at(clusters, end);
        set_length(document, first, past);
        const xmlNode *element = first->run->element;
        const char *anchor = svg_style_inherited(document, element, "text-anchor") ?: "start";
        const bool leftward =
            g_strcmp0(svg_style_inherited(document, element, "direction"), "rtl") == 0;
        const double share =
            g_str_equal(anchor, "middle") ? 0.5 : g_str_equal(anchor, "end") != leftward;
        const double shift = span_of(first, past) * share;
        for (Cluster *cluster = first; cluster < past; cluster++)
            cluster->x -= shift;
    }
}

/* The line that a <textPath> follows. */
typedef struct {
    const xmlNode *element;
    GArray *corners;
    double offset;
} Guide;

static void follow(SvgDocument *document, Guide *guide, const xmlNode *text_path)
{
    const xmlNode *path = svg_target(document, text_path);
    const char *data =
        path ? svg_attribute(document, path, "d") : svg_attribute(document, text_path, "path");
    const cairo_matrix_t transform = svg_transform_parse(
        path ? svg_attribute(document, path, "transform") : NULL, SVG_NO_PERCENTAGES);
    g_clear_pointer(&guide->corners, g_array_unref);
    guide->element = text_path;
    guide->corners = svg_path_flatten(data ?: "", &transform);
    const double length = svg_path_length(guide->corners);
    const double claimed = path ? svg_length(svg_attribute(document, path, "pathLength"), 0, 0) : 0;
    const double whole = claimed > 0 ? claimed : length;
    guide->offset = svg_length(svg_attribute(document, text_path, "startOffset"),
                               svg_style_font_size(document, text_path), whole) *
                    (claimed > 0 ? length / claimed : 1);
}

/* The axes at the start of its baseline; false if it falls off its path. */
static bool find_axes(SvgDocument *document, const Cluster *cluster, Guide *guide,
                      cairo_matrix_t *axes)
{
    const SvgRun *run = cluster->run;
    cairo_matrix_init_translate(axes, cluster->x, 0);
    if (run->path) {
        if (guide->element != run->path)
            follow(document, guide, run->path);
        if (!svg_path_place(guide->corners, guide->offset + cluster->x + cluster->width / 2, axes))
            return false;
        cairo_matrix_translate(axes, -cluster->width / 2, 0);
    }
    cairo_matrix_translate(axes, 0, cluster->y + run->drop);
    cairo_matrix_rotate(axes, run->degrees * G_PI / 180);
    cairo_matrix_scale(axes, cluster->stretch, 1);
    return true;
}

static PangoGlyphString glyphs_of(const Cluster *cluster)
{
    const PangoGlyphString *all = cluster->item->glyphs;
    return (PangoGlyphString){.num_glyphs = cluster->count,
                              .glyphs = all->glyphs + cluster->first,
                              .log_clusters = all->log_clusters + cluster->first};
}

static void append_outline(GString *data, const Cluster *cluster, const cairo_matrix_t *axes)
{
    PangoGlyphString glyphs = glyphs_of(cluster);
    g_autoptr(cairo_t) canvas = canvas_new(&(Picture){1, 1, &(uint32_t){0}});
    pango_cairo_glyph_string_path(canvas, cluster->item->item->analysis.font, &glyphs);
    cairo_path_t *path = cairo_copy_path(canvas);
    for (int i = 0; i < path->num_data; i += path->data[i].header.length) {
        g_string_append_c(data, "MLCZ"[path->data[i].header.type]);
        for (int j = 1; j < path->data[i].header.length; j++) {
            double x = path->data[i + j].point.x * cluster->run->scale;
            double y = path->data[i + j].point.y * cluster->run->scale;
            cairo_matrix_transform_point(axes, &x, &y);
            SVG_APPEND(data, x, y);
        }
    }
    cairo_path_destroy(path);
}

static void append_underline(GString *data, const Cluster *cluster, const cairo_matrix_t *axes,
                             double ems_down)
{
    const double em = cluster->run->scale * SVG_LAYOUT_SIZE;
    const double width = cluster->width / cluster->stretch + cluster->run->letter_spacing;
    for (int corner = 0; corner < 4; corner++) {
        double x = corner == 1 || corner == 2 ? width : 0,
               y = em * (ems_down + (corner > 1) * 0.06);
        cairo_matrix_transform_point(axes, &x, &y);
        g_string_append_c(data, corner ? 'L' : 'M');
        SVG_APPEND(data, x, y);
    }
    g_string_append_c(data, 'Z');
}

/* An emoji is a picture with no outline. */
static void add_emoji(SvgDocument *document, const Cluster *cluster, const cairo_matrix_t *axes)
{
    PangoFont *font = cluster->item->item->analysis.font;
    PangoGlyphString glyphs = glyphs_of(cluster);
    PangoRectangle ink;
    pango_glyph_string_extents(&glyphs, font, &ink, NULL);
    pango_extents_to_pixels(&ink, NULL);
    g_autoptr(Picture) picture = picture_new(MAX(1, ink.width), MAX(1, ink.height));
    g_autoptr(cairo_t) canvas = canvas_new(picture);
    cairo_move_to(canvas, -ink.x, -ink.y);
    pango_cairo_show_glyph_string(canvas, font, &glyphs);

    cairo_matrix_t place = *axes;
    cairo_matrix_scale(&place, cluster->run->scale, cluster->run->scale);
    cairo_matrix_translate(&place, ink.x, ink.y);
    cairo_matrix_scale(&place, picture->width, picture->height);
    g_autofree char *transform = svg_transform_spell(&place);
    xmlNode *image = xmlAddChild(cluster->run->element, svg_new_element(document, "image"));
    svg_set_attribute(document, image, "transform", transform);
    svg_set_attribute(document, image, "width", "1");
    svg_set_attribute(document, image, "height", "1");
    svg_set_attribute(document, image, "preserveAspectRatio", "none");
    svg_links_set_picture(document, image, picture);
}

static void draw_cluster(SvgDocument *document, const Cluster *cluster, const cairo_matrix_t *axes,
                         GString *data)
{
    const char *lines =
        svg_style_inherited(document, cluster->run->element, "text-decoration") ?: "";
    if (cluster->item->glyphs->glyphs[cluster->first].attr.is_color)
        add_emoji(document, cluster, axes);
    else
        append_outline(data, cluster, axes);
    if (strstr(lines, "underline"))
        append_underline(data, cluster, axes, 0.1);
    if (strstr(lines, "line-through"))
        append_underline(data, cluster, axes, -0.32);
}

/* One path for each stretch of one element's letters, so that a gradient runs across them; or
 * all of them as the `d` of `whole`. */
static void draw(SvgDocument *document, GArray *clusters, xmlNode *whole)
{
    Guide guide = {0};
    g_autoptr(GString) data = g_string_new(NULL);
    for (guint i = 0; i < clusters->len; i++) {
        const Cluster *cluster = cluster_at(clusters, i);
        xmlNode *element = cluster->run->element;
        cairo_matrix_t axes;
        if (find_axes(document, cluster, &guide, &axes))
            draw_cluster(document, cluster, &axes, data);
        if (whole || (i + 1 < clusters->len && cluster[1].run->element == element))
            continue;
        xmlNode *path = xmlAddChild(element, svg_new_element(document, "path"));
        svg_set_attribute(document, path, "d", data->str);
        /* Rules that were written for other paths must not reach it. */
        svg_set_attribute(
            document, path, "style",
            "fill:inherit;stroke:inherit;stroke-width:inherit;fill-rule:nonzero;marker:none");
        g_string_truncate(data, 0);
    }
    if (whole)
        svg_set_attribute(document, whole, "d", data->str);
    g_clear_pointer(&guide.corners, g_array_unref);
}

static bool is_part(const xmlNode *element)
{
    return svg_is(element, "text") || svg_is(element, "tspan") || svg_is(element, "textPath");
}

/* It draws emoji in one colour, and Han in the locale's forms unless the file gives a language. */
static bool has_special_letters(const SvgDocument *document, const xmlNode *text)
{
    const bool has_language = svg_style_inherited(document, text, "lang");
    g_autofree char *letters = svg_letters(text);
    for (const char *at = letters; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        if (letter == EMOJI_SELECTOR || (letter >= FIRST_EMOJI && letter <= LAST_EMOJI) ||
            (g_unichar_iswide(letter) &&
             (!has_language || g_unichar_type(letter) == G_UNICODE_OTHER_SYMBOL)))
            return true;
    }
    return false;
}

static bool is_beyond_librsvg(const SvgDocument *document, const xmlNode *element)
{
    static const char *const lists[] = {"x", "y", "dx", "dy"};
    static const char *const properties[] = {"dominant-baseline", "alignment-baseline",
                                             "text-transform", "word-spacing"};
    static const char *const usual[] = {"auto",   "alphabetic", "baseline", "none",
                                        "normal", "0",          "0px",      NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_auto(GStrv) values =
            css_split(svg_attribute(document, element, lists[i]) ?: "", SVG_BLANKS ",");
        if (g_strv_length(values) > 1)
            return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        if (!g_strv_contains(usual,
                             svg_style_inherited(document, element, properties[i]) ?: "auto"))
            return true;
    }
    if (g_strcmp0(svg_style_inherited(document, element, "white-space"), "pre") == 0 &&
        xmlNodeGetSpacePreserve(element) != 1)
        return true;
    return svg_is(element, "textPath") || svg_attribute(document, element, "rotate") ||
           svg_attribute(document, element, "textLength");
}

/* Every browser and editor has a stand-in for these, so a designer cannot count on their shapes. */
static bool is_everyday(const char *family)
{
    static const char *const families[] = {"arial",   "helvetica",   "times",   "times new roman",
                                           "courier", "courier new", "inherit", NULL};
    g_autofree char *lower = g_ascii_strdown(family, -1);
    return g_strv_contains(families, lower);
}

static void check_font(SvgDocument *document, const xmlNode *element)
{
    const char *list = svg_style_inherited(document, element, "font-family");
    if (!list || !g_hash_table_add(document->seen, g_strdup(list)))
        return;
    g_auto(GStrv) families = css_split(list, ",");
    for (char **family = families; *family; family++) {
        if (is_everyday(css_unquote(*family)) || fonts_have_family(svg_fonts(document), *family))
            return;
    }
    if (*families)
        SVG_FLAW(document,
                 "the font \"%.100s\" is missing; put its file in a folder called fonts beside the "
                 "show, or export with text converted to outlines",
                 *families);
}

static bool has_own_letters(const xmlNode *element)
{
    for (const xmlNode *child = element->children; child; child = child->next) {
        if (child->type != XML_ELEMENT_NODE && !xmlIsBlankNode(child))
            return true;
    }
    return false;
}

static void check_path(SvgDocument *document, const xmlNode *text_path)
{
    if (!svg_is(svg_target(document, text_path), "path") &&
        !svg_attribute(document, text_path, "path"))
        SVG_FLAW(document, "a textPath follows something that is not a path; export with text "
                           "converted to outlines");
}

void svg_lettering_mend(SvgDocument *document, xmlNode *text)
{
    /* A clipPath may not hold groups. */
    const bool clips = svg_is(text->parent, "clipPath");
    bool needed = has_special_letters(document, text);
    for (xmlNode *element = text; element; element = svg_next(element, text)) {
        if (is_part(element) && has_own_letters(element))
            check_font(document, element);
        if (svg_is(element, "textPath"))
            check_path(document, element);
        needed |= is_part(element) && is_beyond_librsvg(document, element);
    }
    svg_fonts(document);
    const char *mode = svg_style_inherited(document, text, "writing-mode") ?: "";
    if (!needed || document->probed || g_str_has_prefix(mode, "tb") ||
        g_str_has_prefix(mode, "vertical"))
        return;

    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (xmlNode *element = text; element; element = svg_next(element, text)) {
        if (is_part(element))
            g_ptr_array_add(parts, element);
    }
    g_autoptr(GArray) runs = svg_runs_read(document, text);
    g_autoptr(GArray) clusters = line_up(runs);
    anchor_chunks(document, clusters);
    draw(document, clusters, clips ? text : NULL);
    for (guint i = 0; i < parts->len; i++)
        svg_style_rename(document, parts->pdata[i], clips ? "path" : "g");
}
