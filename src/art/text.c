#include "art/text.h"

#include <string.h>

#include "art/canvas.h"
#include "art/painter_private.h"
#include "base/limits.h"

#define DEFAULT_FONT_SIZE 48
/* On the stage and on the screen. FreeType fails on glyphs not much larger. */
#define MAX_FONT_SIZE 4096
#define MAX_TEXT_PIXELS (16 << 20)
#define OUTLINE_PER_FONT_SIZE 0.06f
/* In font sizes. */
#define PLATE_MARGIN ((Point){0.6f, 0.3f})
#define PLATE_RADIUS 0.5f

/* A text laid out in stage pixels. */
typedef struct {
    PangoLayout *layout;
    float outline_width;
    float plate_em; /* the font's size, if there is a plate */
    Box box;        /* what the picture covers, from the layout's origin */
} Block;

static void block_finish(Block *block)
{
    g_object_unref(block->layout);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Block, block_finish)

/* Returns the font's size. */
static float set_font(PangoLayout *layout, const char *font, ArtScale scale)
{
    PangoFontDescription *description = pango_font_description_from_string(font ?: "");
    const float asked = (float)pango_font_description_get_size(description) / PANGO_SCALE;
    const float size =
        fminf(asked ?: DEFAULT_FONT_SIZE, MAX_FONT_SIZE / fmaxf(1, fmaxf(scale.x, scale.y)));
    pango_font_description_set_absolute_size(description, size * PANGO_SCALE);
    if (!pango_font_description_get_family(description))
        pango_font_description_set_family_static(description, "Sans");
    pango_layout_set_font_description(layout, description);
    pango_font_description_free(description);
    return size;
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

static void cut_to_limits(Box *box, ArtScale scale)
{
    box->width = CLAMP(box->width, 1 / scale.x, LIMIT_PICTURE_SIDE / scale.x);
    const float max_rows = fminf(LIMIT_PICTURE_SIDE, MAX_TEXT_PIXELS / (box->width * scale.x));
    box->height = CLAMP(box->height, 1 / scale.y, floorf(max_rows) / scale.y);
}

static Block lay_out(const TextStyle *style, const char *string, ArtPainter *painter)
{
    static const PangoAlignment alignments[] = {
        [TEXT_ALIGN_CENTER] = PANGO_ALIGN_CENTER,
        [TEXT_ALIGN_LEFT] = PANGO_ALIGN_LEFT,
        [TEXT_ALIGN_RIGHT] = PANGO_ALIGN_RIGHT,
    };
    const ArtScale scale = art_painter_scale(painter);
    Block block = {.layout = pango_layout_new(art_painter_fonts(painter))};
    const float font_size = set_font(block.layout, style->font, scale);
    block.plate_em = style->background >> 24 ? font_size : 0;
    if (style->outline >> 24)
        block.outline_width =
            fminf(style->outline_width ?: font_size * OUTLINE_PER_FONT_SIZE, font_size);

    /* Pango's coordinates overflow beyond two million pixels, and a glyph may be several ems. */
    const size_t max_bytes = MIN(LIMIT_TEXT_BYTES, (size_t)(1e6f / fmaxf(1, font_size)));
    g_autofree char *text = g_utf8_make_valid(string, strnlen(string, max_bytes));
    pango_layout_set_text(block.layout, text, -1);
    pango_layout_set_alignment(block.layout, alignments[style->align]);
    if (style->width > 0) {
        pango_layout_set_width(block.layout,
                               (int)(fminf(style->width, LIMIT_PICTURE_SIDE) * PANGO_SCALE));
        pango_layout_set_wrap(block.layout, PANGO_WRAP_WORD_CHAR);
    }
    block.box = find_box(&block);
    cut_to_limits(&block.box, scale);
    return block;
}

static void draw_plate(Picture *picture, Color color, double radius)
{
    g_autoptr(cairo_t) canvas = canvas_new(picture);
    const double right = picture->width - radius, bottom = picture->height - radius;
    cairo_arc(canvas, right, bottom, radius, 0, G_PI_2);
    cairo_arc(canvas, radius, bottom, radius, G_PI_2, G_PI);
    cairo_arc(canvas, radius, radius, radius, G_PI, 3 * G_PI_2);
    cairo_arc(canvas, right, radius, radius, 3 * G_PI_2, 2 * G_PI);
    canvas_set_color(canvas, color);
    cairo_fill(canvas);
}

Picture *text_paint(const TextStyle *style, const char *string, ArtPainter *painter)
{
    if (!*string)
        return picture_new(1, 1);
    const ArtScale scale = art_painter_scale(painter);
    g_auto(Block) block = lay_out(style, string, painter);
    Picture *picture =
        picture_new(lroundf(block.box.width * scale.x), lroundf(block.box.height * scale.y));
    if (block.plate_em > 0)
        draw_plate(picture, style->background,
                   PLATE_RADIUS * block.plate_em * fminf(scale.x, scale.y));
    const GlyphPaint paint = {
        {block.box.x, block.box.y}, style->color, style->outline, block.outline_width};
    glyphs_draw(art_painter_glyphs(painter), block.layout, &paint, picture);
    return picture;
}

Extent text_measure(const TextStyle *style, const char *string, ArtPainter *painter)
{
    const ArtScale scale = art_painter_scale(painter);
    if (!*string)
        return (Extent){1 / scale.x, 1 / scale.y};
    g_auto(Block) block = lay_out(style, string, painter);
    return (Extent){block.box.width, block.box.height};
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
    g_auto(Block) block = lay_out(style, string, painter);
    GString *missing = g_string_new(NULL);
    for (GSList *line = pango_layout_get_lines_readonly(block.layout); line; line = line->next) {
        for (GSList *run = ((PangoLayoutLine *)line->data)->runs; run; run = run->next)
            collect_missing(((PangoGlyphItem *)run->data)->glyphs, missing);
    }
    return g_string_free(missing, missing->len == 0);
}
