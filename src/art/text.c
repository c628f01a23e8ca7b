#include "art/text.h"

#include <string.h>

#include "art/digits.h"
#include "art/painter_private.h"
#include "art/typography.h"
#include "base/limits.h"

#define DEFAULT_FONT_SIZE 48
/* On the stage and on the screen. FreeType fails on glyphs not much larger. */
#define MAX_FONT_SIZE 4096
#define OUTLINE_PER_FONT_SIZE 0.06f
/* In font sizes. */
#define PLATE_MARGIN ((Point){0.6f, 0.3f})
#define PLATE_RADIUS 0.5f
/* Shrinking goes in steps, so that texts that differ a little share their glyphs. */
#define STEPS_PER_HALVING 24
#define MAX_STEPS (12 * STEPS_PER_HALVING)
/* How far it shrinks to keep a word whole: in a box, down to a font size; else by a factor. */
#define SMALLEST_WHOLE_WORDS 6
#define LEAST_ZOOM_WITHOUT_BOX 0.5f
/* Pango's coordinates overflow beyond two million pixels, and a glyph may be several ems. */
#define MAX_LAYOUT_EMS 5e5f

/* A text laid out at one size, and drawn at `zoom` times that. */
typedef struct {
    const TextStyle *style;
    PangoLayout *layout;
    float font_size, outline_width;
    float plate_em;  /* the font's size, if there is a plate */
    float full_zoom; /* before shrinking */
    float zoom;
    int steps; /* by which it has shrunk */
    Box box;   /* what the words, outline and plate cover, from the layout's origin */
} Block;

static void block_finish(Block *block)
{
    g_object_unref(block->layout);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Block, block_finish)

static void set_text(Block *block, const char *string, ArtPainter *painter)
{
    const TextStyle *style = block->style;
    const ArtScale scale = art_painter_scale(painter);
    Fonts *fonts = art_painter_fonts(painter);
    fonts_use_folder(fonts, style->font_folder);
    g_autoptr(PangoFontDescription) font =
        fonts_describe(fonts, style->font ?: "", style->font_file);
    g_autofree char *text = g_utf8_make_valid(string, strnlen(string, LIMIT_TEXT_BYTES));
    const float asked = (float)pango_font_description_get_size(font) / PANGO_SCALE;
    const float size =
        fminf(asked ?: DEFAULT_FONT_SIZE, MAX_FONT_SIZE / fmaxf(1, fmaxf(scale.x, scale.y)));
    block->font_size = fminf(size, MAX_LAYOUT_EMS / (float)(strlen(text) + 1));
    block->full_zoom = size / block->font_size;
    pango_font_description_set_absolute_size(font, block->font_size * PANGO_SCALE);

    g_autoptr(PangoAttrList) attributes =
        typography_attributes(text, pango_font_description_get_family(font));
    block->layout = pango_layout_new(fonts_context(fonts));
    pango_layout_set_font_description(block->layout, font);
    pango_layout_set_text(block->layout, text, -1);
    pango_layout_set_attributes(block->layout, attributes);
    pango_layout_set_wrap(block->layout, PANGO_WRAP_WORD_CHAR);
}

static Box box_from_pango(PangoRectangle rectangle)
{
    const float unit = 1.0f / PANGO_SCALE;
    return (Box){rectangle.x * unit, rectangle.y * unit, rectangle.width * unit,
                 rectangle.height * unit};
}

/* The lines' box, grown equally on opposite sides to hold all the ink, so that its centre stays. */
static Box find_box(const Block *block)
{
    PangoRectangle ink_units, line_units;
    pango_layout_get_extents(block->layout, &ink_units, &line_units);
    digits_widen_ink(block->layout, &ink_units);
    if (pango_layout_get_width(block->layout) > 0) {
        line_units.x = 0;
        line_units.width = pango_layout_get_width(block->layout);
    }
    const Box lines = box_from_pango(line_units);
    const Box ink = ink_units.width > 0 ? box_from_pango(ink_units) : lines;
    const float over_x = fmaxf(lines.x - ink.x, ink.x + ink.width - lines.x - lines.width);
    const float over_y = fmaxf(lines.y - ink.y, ink.y + ink.height - lines.y - lines.height);
    const float pad_x =
        ceilf(fmaxf(PLATE_MARGIN.x * block->plate_em, fmaxf(0, over_x) + block->outline_width));
    const float pad_y =
        ceilf(fmaxf(PLATE_MARGIN.y * block->plate_em, over_y + block->outline_width));
    return (Box){lines.x - pad_x, lines.y - pad_y, ceilf(lines.width) + 2 * pad_x,
                 ceilf(lines.height) + 2 * pad_y};
}

static bool has_box(const TextStyle *style)
{
    return style->box.width > 0 && style->box.height > 0;
}

static void shrink_by(Block *block, int steps)
{
    const TextStyle *style = block->style;
    block->steps = steps;
    block->zoom = block->full_zoom * exp2f((float)-steps / STEPS_PER_HALVING);
    float width = style->width > 0 ? style->width / block->zoom : INFINITY;
    if (has_box(style)) {
        const float margin = ceilf(fmaxf(PLATE_MARGIN.x * block->plate_em, block->outline_width));
        width = fminf(width, floorf(style->box.width / block->zoom) - 2 * margin);
    }
    if (isfinite(width))
        pango_layout_set_width(block->layout, (int)(CLAMP(width, 1, MAX_LAYOUT_EMS) * PANGO_SCALE));
    block->box = find_box(block);
}

/* About how many steps more it must shrink to be low enough; 0 or less if it is. */
static int steps_too_tall(const Block *block)
{
    if (!has_box(block->style))
        return 0;
    const float excess = block->box.height * block->zoom / block->style->box.height;
    /* Smaller letters also need fewer lines. */
    const float power = pango_layout_is_wrapped(block->layout) ? 0.5f : 1;
    return (int)ceilf(log2f(fmaxf(excess, 1e-3f)) * power * STEPS_PER_HALVING);
}

/* The fewest steps that leave every word whole; 0 if the letters would be too small for that. */
static int steps_for_whole_words(Block *block)
{
    const float least = has_box(block->style)
                            ? SMALLEST_WHOLE_WORDS / (block->font_size * block->full_zoom)
                            : LEAST_ZOOM_WITHOUT_BOX;
    int split = 0, whole = (int)(-log2f(fminf(least, 1)) * STEPS_PER_HALVING);
    shrink_by(block, whole);
    if (typography_splits_word(block->layout))
        return 0;
    while (whole - split > 1) {
        const int middle = (split + whole) / 2;
        shrink_by(block, middle);
        *(typography_splits_word(block->layout) ? &split : &whole) = middle;
    }
    return whole;
}

static bool lines_are_equally_high(PangoLayout *layout)
{
    int first = 0;
    for (GSList *line = pango_layout_get_lines_readonly(layout); line; line = line->next) {
        PangoRectangle extents;
        pango_layout_line_get_extents(line->data, NULL, &extents);
        first = first ?: extents.height;
        if (extents.height != first)
            return false;
    }
    return true;
}

/*
 * Whether the search would end at this size. With lines of unequal heights a larger one might fit
 * even though the next does not.
 */
static bool just_fits(Block *block, int steps)
{
    shrink_by(block, steps - 1);
    if (steps_too_tall(block) <= 0 || !lines_are_equally_high(block->layout))
        return false;
    shrink_by(block, steps);
    return steps_too_tall(block) <= 0 && !typography_splits_word(block->layout) &&
           lines_are_equally_high(block->layout);
}

/* Finds the largest letters that fit, wrapping anew at each size. */
static void search_sizes(Block *block)
{
    shrink_by(block, 0);
    int steps = typography_splits_word(block->layout) ? steps_for_whole_words(block) : 0;
    int too_large = steps - 1, fitting = MAX_STEPS;
    while (fitting - too_large > 1) {
        if (steps != block->steps)
            shrink_by(block, steps);
        const int more = steps_too_tall(block);
        *(more > 0 ? &too_large : &fitting) = steps;
        steps = CLAMP(steps + more, too_large + 1, fitting - 1);
    }
    if (fitting != block->steps)
        shrink_by(block, fitting);
}

static void shrink_to_fit(Block *block, int likely_steps)
{
    if (likely_steps <= 0 || !has_box(block->style) || !just_fits(block, likely_steps))
        search_sizes(block);
    /* Italics can overhang their lines. */
    if (has_box(block->style))
        block->zoom = fminf(block->zoom, fminf(block->style->box.width / block->box.width,
                                               block->style->box.height / block->box.height));
}

static PangoAlignment find_alignment(const TextStyle *style, PangoLayout *layout)
{
    if (style->align != TEXT_ALIGN_START)
        return style->align == TEXT_ALIGN_LEFT    ? PANGO_ALIGN_LEFT
               : style->align == TEXT_ALIGN_RIGHT ? PANGO_ALIGN_RIGHT
                                                  : PANGO_ALIGN_CENTER;
    const char *letter = pango_layout_get_text(layout);
    while (*letter && !g_unichar_isalpha(g_utf8_get_char(letter)))
        letter = g_utf8_next_char(letter);
    const int index = (int)(letter - pango_layout_get_text(layout));
    return pango_layout_get_direction(layout, index) == PANGO_DIRECTION_RTL ? PANGO_ALIGN_RIGHT
                                                                            : PANGO_ALIGN_LEFT;
}

static Block lay_out(const TextStyle *style, const char *string, int likely_steps,
                     ArtPainter *painter)
{
    Block block = {.style = style};
    set_text(&block, string, painter);
    block.plate_em = style->background >> 24 ? block.font_size : 0;
    if (style->outline >> 24)
        block.outline_width =
            fminf(style->outline_width / block.full_zoom ?: block.font_size * OUTLINE_PER_FONT_SIZE,
                  block.font_size);
    pango_layout_set_alignment(block.layout, find_alignment(style, block.layout));
    shrink_to_fit(&block, likely_steps);
    return block;
}

static Extent extent_of(const Block *block)
{
    if (has_box(block->style))
        return block->style->box;
    return (Extent){block->box.width * block->zoom, block->box.height * block->zoom};
}

/* The place in the layout of the top left corner of the whole. */
static Point find_origin(const Block *block)
{
    static const float above[] = {
        [TEXT_VALIGN_MIDDLE] = 0.5f, [TEXT_VALIGN_TOP] = 0, [TEXT_VALIGN_BOTTOM] = 1};
    static const float before[] = {
        [PANGO_ALIGN_LEFT] = 0, [PANGO_ALIGN_CENTER] = 0.5f, [PANGO_ALIGN_RIGHT] = 1};
    const Extent whole = extent_of(block);
    const Box box = block->box;
    return (Point){box.x - (whole.width / block->zoom - box.width) *
                               before[pango_layout_get_alignment(block->layout)],
                   box.y - (whole.height / block->zoom - box.height) * above[block->style->valign]};
}

Typeset *text_typeset(const TextStyle *style, const char *string, TypesetOrder order,
                      ArtPainter *painter)
{
    if (!*string && !has_box(style))
        return g_memdup2(&(Typeset){.size = {1, 1}}, sizeof(Typeset));
    const ArtScale scale = art_painter_scale(painter);
    g_auto(Block) block = lay_out(style, string, order.likely_steps, painter);
    const Extent extent = extent_of(&block);
    const float width = fmaxf(1, extent.width * scale.x),
                height = fmaxf(1, extent.height * scale.y);
    const float limit = text_within_limits((Extent){width, height}).width / width;
    const Size size = {MAX(1, lroundf(width * limit)), MAX(1, lroundf(height * limit))};
    const float zoom = block.zoom * limit;

    const Typeset head = {
        .size = size,
        .color = style->color,
        .outline = style->outline,
        .plate = *string ? style->background : COLOR_CLEAR,
        .plate_radius = PLATE_RADIUS * block.plate_em * (zoom * fminf(scale.x, scale.y)),
        .shrink_steps = block.steps,
        /* Mending bad UTF-8 moves the digits. */
        .any_digits = order.any_digits && g_str_equal(string, pango_layout_get_text(block.layout)),
    };
    const GlyphPaint paint = {find_origin(&block), zoom, block.outline_width};
    return glyphs_typeset(art_painter_glyphs(painter), block.layout, &paint, &head);
}

Picture *text_paint(const TextStyle *style, const char *string, ArtPainter *painter)
{
    g_autofree Typeset *typeset = text_typeset(style, string, (TypesetOrder){0}, painter);
    return typeset_paint(typeset, string, (Rect){0, 0, typeset->size.width, typeset->size.height});
}

Extent text_measure(const TextStyle *style, const char *string, ArtPainter *painter)
{
    const ArtScale scale = art_painter_scale(painter);
    if (has_box(style))
        return style->box;
    if (!*string)
        return (Extent){1 / scale.x, 1 / scale.y};
    g_auto(Block) block = lay_out(style, string, 0, painter);
    const Extent extent = extent_of(&block);
    return (Extent){fmaxf(extent.width, 1 / scale.x), fmaxf(extent.height, 1 / scale.y)};
}

char *text_font_flaw(const TextStyle *style, ArtPainter *painter)
{
    Fonts *fonts = art_painter_fonts(painter);
    fonts_use_folder(fonts, style->font_folder);
    return fonts_find_flaw(fonts, style->font ?: "", style->font_file);
}

static void collect_missing(const PangoGlyphString *glyphs, GString *missing)
{
    for (int i = 0; i < glyphs->num_glyphs; i++) {
        const PangoGlyph glyph = glyphs->glyphs[i].glyph;
        const gunichar character = glyph & ~PANGO_GLYPH_UNKNOWN_FLAG;
        if ((glyph & PANGO_GLYPH_UNKNOWN_FLAG) && g_unichar_validate(character) &&
            !g_utf8_strchr(missing->str, -1, character))
            g_string_append_unichar(missing, character);
    }
}

char *text_missing_characters(const TextStyle *style, const char *string, ArtPainter *painter)
{
    g_auto(Block) block = lay_out(style, string, 0, painter);
    GString *missing = g_string_new(NULL);
    for (GSList *line = pango_layout_get_lines_readonly(block.layout); line; line = line->next) {
        for (GSList *run = ((PangoLayoutLine *)line->data)->runs; run; run = run->next)
            collect_missing(((PangoGlyphItem *)run->data)->glyphs, missing);
    }
    return g_string_free(missing, missing->len == 0);
}
