#include "art/svg/runs.h"

#include <hb.h>
#include <string.h>

#include "art/svg/css.h"
#include "art/svg/style.h"
#include "art/typography.h"

typedef enum {
    LIST_X,
    LIST_Y,
    LIST_DX,
    LIST_DY,
    LIST_ROTATE,
    LIST_COUNT
} ListName;

/* What an element still has to give its letters, one value each. */
typedef struct Lists {
    struct Lists *outer;
    xmlNode *element;
    const char *rest[LIST_COUNT];
    double last_degrees;
} Lists;

typedef struct {
    SvgDocument *document;
    GArray *runs;
    bool after_blank, ends_in_spare_blank;
} Reader;

static SvgRun *last_run(GArray *runs)
{
    return runs->len ? &g_array_index(runs, SvgRun, runs->len - 1) : NULL;
}

/* Every element round a letter uses up a value for it, and the innermost one counts. */
static double take(const SvgDocument *document, Lists *lists, ListName name)
{
    if (!lists)
        return NAN;
    const double outer = take(document, lists->outer, name);
    const char *text = lists->rest[name];
    if (!text)
        return outer;
    text += strspn(text, SVG_BLANKS ",");
    lists->rest[name] = text + strcspn(text, SVG_BLANKS ",");
    if (!*text)
        return name == LIST_ROTATE ? lists->last_degrees : outer;
    const double value = svg_length(text, svg_style_font_size(document, lists->element),
                                    svg_viewport_side(document, lists->element, name % 2));
    if (name == LIST_ROTATE)
        lists->last_degrees = value;
    return value;
}

static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

static void add_letter(Reader *reader, Lists *lists, xmlNode *path, gunichar letter)
{
    const SvgDocument *document = reader->document;
    SvgRun run = {
        .element = lists->element,
        .path = path,
        .x = take(document, lists, LIST_X),
        .y = take(document, lists, LIST_Y),
        .dx = or_zero(take(document, lists, LIST_DX)),
        .dy = or_zero(take(document, lists, LIST_DY)),
        .degrees = or_zero(take(document, lists, LIST_ROTATE)),
    };
    const SvgRun *last = last_run(reader->runs);
    const bool jumps = !isnan(run.x) || !isnan(run.y) || run.dx != 0 || run.dy != 0 ||
                       (last && last->degrees != run.degrees);
    if (!last || last->element != run.element || (jumps && !g_unichar_ismark(letter))) {
        run.letters = g_string_new(NULL);
        g_array_append_val(reader->runs, run);
    }
    g_string_append_unichar(last_run(reader->runs)->letters, letter);
}

static void add_words(Reader *reader, Lists *lists, xmlNode *path, const char *words)
{
    const char *blanks = svg_style_inherited(reader->document, lists->element, "white-space") ?: "";
    const char *change =
        svg_style_inherited(reader->document, lists->element, "text-transform") ?: "";
    const bool keeps = xmlNodeGetSpacePreserve(lists->element) == 1 || g_str_equal(blanks, "pre");
    g_autofree char *changed = g_str_equal(change, "uppercase")   ? g_utf8_strup(words, -1)
                               : g_str_equal(change, "lowercase") ? g_utf8_strdown(words, -1)
                                                                  : g_strdup(words);
    for (const char *at = changed; *at; at = g_utf8_next_char(at)) {
        const bool blank = strchr(SVG_BLANKS, *at);
        gunichar letter = blank ? ' ' : g_utf8_get_char(at);
        if (reader->after_blank && g_str_equal(change, "capitalize"))
            letter = g_unichar_totitle(letter);
        if (!blank || keeps || !reader->after_blank)
            add_letter(reader, lists, path, letter);
        reader->after_blank = blank;
        reader->ends_in_spare_blank = blank && !keeps;
    }
}

static void read_element(Reader *reader, xmlNode *element, Lists *outer, xmlNode *path)
{
    static const char *const names[] = {"x", "y", "dx", "dy", "rotate"};
    if (g_strcmp0(svg_style_own(reader->document, element, "display"), "none") == 0)
        return;
    Lists lists = {.outer = outer, .element = element};
    for (int i = 0; i < LIST_COUNT; i++)
        lists.rest[i] = svg_attribute(reader->document, element, names[i]);
    for (xmlNode *child = element->children; child; child = child->next) {
        if (svg_is(child, "tspan") || svg_is(child, "a") || svg_is(child, "textPath")) {
            read_element(reader, child, &lists, svg_is(child, "textPath") ? child : path);
        } else if (child->type != XML_ELEMENT_NODE && child->type != XML_COMMENT_NODE) {
            xmlChar *words = xmlNodeGetContent(child);
            add_words(reader, &lists, path, (char *)words ?: "");
            xmlFree(words);
        }
    }
}

static PangoFontDescription *describe_font(const SvgDocument *document, const xmlNode *element)
{
    const char *weight = svg_style_inherited(document, element, "font-weight") ?: "";
    const char *style = svg_style_inherited(document, element, "font-style") ?: "";
    const char *stretch = svg_style_inherited(document, element, "font-stretch") ?: "";
    g_auto(GStrv) families =
        css_split(svg_style_inherited(document, element, "font-family") ?: "serif", ",");
    for (char **family = families; *family; family++)
        css_unquote(*family);
    g_autofree char *list = g_strjoinv(",", families);
    g_autofree char *words = g_strconcat("Sans, ", stretch, NULL);
    PangoFontDescription *font = pango_font_description_from_string(words);
    const int number = g_str_has_prefix(weight, "bold")
                           ? PANGO_WEIGHT_BOLD
                           : (int)CLAMP(svg_length(weight, 0, 0), 0, 1000);
    pango_font_description_set_family(font, list);
    pango_font_description_set_weight(font, number ?: PANGO_WEIGHT_NORMAL);
    if (g_str_equal(style, "italic") || g_str_has_prefix(style, "oblique"))
        pango_font_description_set_style(font, PANGO_STYLE_ITALIC);
    pango_font_description_set_absolute_size(font, SVG_LAYOUT_SIZE * PANGO_SCALE);
    return font;
}

/* In the layout's pixels, by the rules that browsers share. */
static double find_drop(PangoLayout *layout, const char *baseline)
{
    g_autoptr(PangoFont) font = pango_context_load_font(pango_layout_get_context(layout),
                                                        pango_layout_get_font_description(layout));
    if (!font)
        return 0;
    hb_font_t *shaper = pango_font_get_hb_font(font);
    hb_font_extents_t line;
    hb_glyph_extents_t x = {0};
    hb_codepoint_t glyph;
    hb_font_get_h_extents(shaper, &line);
    if (hb_font_get_nominal_glyph(shaper, 'x', &glyph))
        hb_font_get_glyph_extents(shaper, glyph, &x);
    const struct {
        const char *ending;
        double drop;
    } baselines[] = {
        {"central", (line.ascender + line.descender) / 2.0},
        {"middle", x.y_bearing / 2.0},
        {"hanging", line.ascender * 0.8},
        {"mathematical", line.ascender / 2.0},
        {"before-edge", line.ascender},
        {"after-edge", line.descender},
        {"ideographic", line.descender},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(baselines); i++) {
        if (g_str_has_suffix(baseline, baselines[i].ending))
            return baselines[i].drop / PANGO_SCALE;
    }
    return 0;
}

static double find_rise(const SvgDocument *document, const xmlNode *element)
{
    if (svg_is(element, "text"))
        return 0;
    const char *shift = svg_style_own(document, element, "baseline-shift") ?: "";
    const double em = svg_style_font_size(document, element);
    const double rise = g_str_equal(shift, "super") ? 0.58 * em
                        : g_str_equal(shift, "sub") ? -0.58 * em
                                                    : svg_length(shift, em, em);
    return rise + find_rise(document, element->parent);
}

static void shape(SvgDocument *document, SvgRun *run)
{
    const xmlNode *element = run->element;
    const double em = svg_style_font_size(document, element);
    const double spacing =
        svg_length(svg_style_inherited(document, element, "letter-spacing"), em, em);
    g_autoptr(PangoFontDescription) font = describe_font(document, element);
    g_autoptr(PangoAttrList) attributes =
        typography_attributes(run->letters->str, pango_font_description_get_family(font));
    run->scale = em / SVG_LAYOUT_SIZE;
    /* Spaced letters are not joined in ligatures. */
    if (spacing != 0 || run->degrees != 0)
        pango_attr_list_insert(attributes, pango_attr_font_features_new("liga 0"));
    run->letter_spacing = spacing;
    run->word_spacing = svg_length(svg_style_inherited(document, element, "word-spacing"), em, em);
    run->layout = pango_layout_new(fonts_context(svg_fonts(document)));
    pango_layout_set_font_description(run->layout, font);
    pango_layout_set_text(run->layout, run->letters->str, -1);
    pango_layout_set_attributes(run->layout, attributes);

    const char *baseline = svg_style_inherited(document, element, "alignment-baseline");
    if (!baseline || g_str_equal(baseline, "auto") || g_str_equal(baseline, "baseline"))
        baseline = svg_style_inherited(document, element, "dominant-baseline") ?: "";
    run->drop = find_drop(run->layout, baseline) * run->scale - find_rise(document, element);
}

static void run_finish(void *data)
{
    SvgRun *run = data;
    g_string_free(run->letters, true);
    g_clear_object(&run->layout);
}

GArray *svg_runs_read(SvgDocument *document, xmlNode *text)
{
    Reader reader = {document, g_array_new(false, false, sizeof(SvgRun)), true, false};
    g_array_set_clear_func(reader.runs, run_finish);
    read_element(&reader, text, NULL, NULL);
    const SvgRun *last = last_run(reader.runs);
    if (!last)
        return reader.runs;
    if (reader.ends_in_spare_blank)
        g_string_truncate(last->letters, last->letters->len - 1);
    for (guint i = 0; i < reader.runs->len; i++)
        shape(document, &g_array_index(reader.runs, SvgRun, i));
    return reader.runs;
}
