#include "art/glyphs.h"

#include <string.h>

#include "art/canvas.h"
#include "art/digits.h"
#include "art/fonts.h"
#include "base/random.h"

#define MAX_IMAGE_BYTES (2 << 20)
/* Past this many pixels to the em, ten digits take too much room to keep for the sake of one. */
#define MAX_ANY_DIGITS_SIZE 1000
/* A line that its digits cannot stretch to the limits of a picture, and that is quick to shape. */
#define MAX_SHIFTED_LINE ((Size){4096, 1024})
#define MAX_SHIFTED_CHARACTERS 80

G_STATIC_ASSERT(TYPESET_UNITS == PANGO_SCALE);

struct Glyphs {
    ArtScale scale;
    GHashTable *images; /* by key */
    size_t image_bytes;
    GHashTable *digit_verdicts;
};

/* What the glyphs of one run have in common. */
typedef struct {
    Glyphs *glyphs;
    GArray *placed;
    GArray *firsts; /* for each of the layout's glyphs so far, its index in `placed` */
    Rect bounds;
    ArtScale scale; /* with the zoom */
    float outline_width;
    PangoFont *font;
    uint64_t font_key; /* of the last three */
} Pen;

Glyphs *glyphs_new(ArtScale scale)
{
    Glyphs *glyphs = g_new(Glyphs, 1);
    *glyphs =
        (Glyphs){.scale = scale,
                 .images = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                 .digit_verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return glyphs;
}

void glyphs_free(Glyphs *glyphs)
{
    if (!glyphs)
        return;
    g_hash_table_unref(glyphs->images);
    g_hash_table_unref(glyphs->digit_verdicts);
    g_free(glyphs);
}

static Rect find_ink(PangoFont *font, PangoGlyph glyph, float outline_width, ArtScale scale)
{
    PangoRectangle ink;
    pango_font_get_glyph_extents(font, glyph, &ink, NULL);
    if (ink.width == 0)
        return (Rect){0};
    const float margin = outline_width + 1;
    const int left = (int)floorf(((float)ink.x / PANGO_SCALE - margin) * scale.x);
    const int top = (int)floorf(((float)ink.y / PANGO_SCALE - margin) * scale.y);
    const int right = (int)ceilf(((float)(ink.x + ink.width) / PANGO_SCALE + margin) * scale.x);
    const int bottom = (int)ceilf(((float)(ink.y + ink.height) / PANGO_SCALE + margin) * scale.y);
    return (Rect){left, top, right - left, bottom - top};
}

/* Fills the glyph, or strokes it if `stroke_width` is not 0. */
static cairo_surface_t *draw(const Pen *pen, PangoGlyphInfo info, Rect ink, float stroke_width)
{
    cairo_surface_t *const surface = cairo_image_surface_create(
        info.attr.is_color ? CAIRO_FORMAT_ARGB32 : CAIRO_FORMAT_A8, ink.width, ink.height);
    g_autoptr(cairo_t) canvas = cairo_create(surface);
    info.geometry.x_offset = info.geometry.y_offset = 0;
    PangoGlyphString string = {.num_glyphs = 1, .glyphs = &info, .log_clusters = (int[]){0}};
    cairo_set_matrix(
        canvas,
        &(cairo_matrix_t){.xx = pen->scale.x, .yy = pen->scale.y, .x0 = -ink.x, .y0 = -ink.y});
    cairo_move_to(canvas, 0, 0);
    if (stroke_width > 0) {
        pango_cairo_glyph_string_path(canvas, pen->font, &string);
        cairo_set_line_width(canvas, stroke_width);
        cairo_set_line_join(canvas, CAIRO_LINE_JOIN_ROUND);
        cairo_stroke(canvas);
    } else {
        pango_cairo_show_glyph_string(canvas, pen->font, &string);
    }
    cairo_surface_flush(surface);
    return surface;
}

/* Takes `surface`. `shift` says which byte of the coverage it is. */
static void copy_into(GlyphImage *image, cairo_surface_t *surface, int shift)
{
    const uint8_t *from = cairo_image_surface_get_data(surface);
    const size_t width = image->ink.width;
    uint16_t *const words = (void *)image->data;
    for (int y = 0; from && y < image->ink.height; y++) {
        if (image->colored)
            memcpy(image->data + y * width * sizeof(uint32_t), from, width * sizeof(uint32_t));
        for (size_t x = 0; !image->colored && x < width; x++)
            words[y * (width + GLYPH_ROW_PADDING) + x] |= from[x] << shift;
        from += cairo_image_surface_get_stride(surface);
    }
    cairo_surface_destroy(surface);
}

static GlyphImage *make_image(const Pen *pen, PangoGlyphInfo info, const GlyphImage *head)
{
    GlyphImage *const image = g_malloc0(glyph_image_bytes(head));
    memcpy(image, head, sizeof *head);
    copy_into(image, draw(pen, info, head->ink, 0), 8);
    /* An emoji is a picture, with no curve to follow. */
    if (pen->outline_width > 0 && !head->colored)
        copy_into(image, draw(pen, info, head->ink, 2 * pen->outline_width), 0);
    pen->glyphs->image_bytes += glyph_image_bytes(image);
    g_hash_table_add(pen->glyphs->images, image);
    return image;
}

/* Leaves out a glyph that makes no mark on the picture. */
static void put(const Pen *pen, PangoGlyphInfo info, PlacedGlyph placed)
{
    const uint64_t key = random_next(&(Random){pen->font_key + info.glyph});
    placed.image = g_hash_table_lookup(pen->glyphs->images, &key);
    const Rect ink = placed.image ? placed.image->ink
                                  : find_ink(pen->font, info.glyph, pen->outline_width, pen->scale);
    if (rect_is_empty(rect_intersect(
            pen->bounds, (Rect){placed.x + ink.x, placed.y + ink.y, ink.width, ink.height})))
        return;
    if (!placed.image)
        placed.image = make_image(
            pen, info, &(GlyphImage){.key = key, .ink = ink, .colored = info.attr.is_color});
    g_array_append_val(pen->placed, placed);
}

static void take_font(Pen *pen, PangoFont *font)
{
    pen->font = font;
    pen->font_key = fonts_identify(font);
    const double sizes[] = {pen->scale.x, pen->scale.y, pen->outline_width};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        pen->font_key = random_next(&(Random){pen->font_key + (uint64_t)(sizes[i] * 0x1p40)});
}

static void put_run(Pen *pen, PangoLayoutIter *iter, Point origin, bool any_digits)
{
    const PangoLayoutRun *const run = pango_layout_iter_get_run_readonly(iter);
    if (!run || !run->item->analysis.font)
        return;
    if (pen->font != run->item->analysis.font)
        take_font(pen, run->item->analysis.font);
    const char *const text = pango_layout_get_text(pango_layout_iter_get_layout(iter));
    const int baseline = pango_layout_iter_get_run_baseline(iter);
    PangoRectangle place;
    pango_layout_iter_get_run_extents(iter, NULL, &place);
    for (int i = 0; i < run->glyphs->num_glyphs; i++) {
        PangoGlyphInfo info = run->glyphs->glyphs[i];
        const double x = pango_units_to_double(place.x + info.geometry.x_offset) - origin.x;
        const double y = pango_units_to_double(baseline + info.geometry.y_offset) - origin.y;
        PlacedGlyph placed = {.x = lround(x * pen->scale.x), .y = lround(y * pen->scale.y)};
        placed.pen = place.x + info.geometry.x_offset;
        place.x += info.geometry.width;
        g_array_append_val(pen->firsts, pen->placed->len);
        const int digit_at = any_digits ? digits_find(run, i, text) : -1;
        if (digit_at < 0) {
            put(pen, info, placed);
            continue;
        }
        placed.digit_at = (uint16_t)digit_at;
        for (placed.digit = '0'; placed.digit <= '9'; placed.digit++) {
            info.glyph = digits_glyph(pen->font, placed.digit);
            put(pen, info, placed);
        }
    }
}

static bool may_shift(PangoLayout *layout, const GlyphPaint *paint, Size size)
{
    return paint->zoom == 1 && pango_layout_get_width(layout) < 0 &&
           pango_layout_get_line_count(layout) == 1 &&
           pango_layout_get_character_count(layout) <= MAX_SHIFTED_CHARACTERS &&
           size.width <= MAX_SHIFTED_LINE.width && size.height <= MAX_SHIFTED_LINE.height;
}

static Typeset *join_parts(Typeset head, const Pen *pen, const GArray *shifts)
{
    head.glyph_count = (int)pen->placed->len;
    head.shift_count = head.any_digits ? (int)shifts->len : 0;
    Typeset *const typeset = g_malloc(typeset_bytes(&head));
    memcpy(typeset, &head, sizeof head);
    for (int i = 0; i < head.glyph_count; i++)
        typeset->glyphs[i] = g_array_index(pen->placed, PlacedGlyph, i);
    DigitShift *const own = (void *)(typeset->glyphs + head.glyph_count);
    for (int i = 0; i < head.shift_count; i++) {
        own[i] = g_array_index(shifts, DigitShift, i);
        own[i].first_glyph = g_array_index(pen->firsts, int, own[i].first_glyph);
    }
    return typeset;
}

Typeset *glyphs_typeset(Glyphs *glyphs, PangoLayout *layout, const GlyphPaint *paint,
                        const Typeset *head)
{
    if (glyphs->image_bytes > MAX_IMAGE_BYTES) {
        g_hash_table_remove_all(glyphs->images);
        glyphs->image_bytes = 0;
    }
    g_autoptr(GArray) placed = g_array_new(false, false, sizeof(PlacedGlyph));
    g_autoptr(GArray) firsts = g_array_new(false, false, sizeof(int));
    g_autoptr(GArray) shifts = g_array_new(false, false, sizeof(DigitShift));
    Pen pen = {.firsts = firsts,
               .glyphs = glyphs,
               .placed = placed,
               .bounds = {0, 0, head->size.width, head->size.height},
               .scale = {.x = glyphs->scale.x * paint->zoom, .y = glyphs->scale.y * paint->zoom},
               .outline_width = paint->outline_width};
    const double em = pango_units_to_double(
        pango_font_description_get_size(pango_layout_get_font_description(layout)));
    const bool any_digits =
        head->any_digits && em * pen.scale.y <= MAX_ANY_DIGITS_SIZE &&
        (digits_are_interchangeable(layout, glyphs->digit_verdicts) ||
         (may_shift(layout, paint, head->size) && digits_find_shifts(layout, shifts)));
    g_autoptr(PangoLayoutIter) iter = pango_layout_get_iter(layout);
    do
        put_run(&pen, iter, paint->origin, any_digits);
    while (pango_layout_iter_next_run(iter));
    g_array_append_val(firsts, placed->len);

    Typeset whole = *head;
    whole.any_digits = any_digits;
    whole.margin = -paint->origin.x;
    whole.scale = pen.scale.x;
    pango_layout_get_size(layout, &whole.line_units, NULL);
    return join_parts(whole, &pen, shifts);
}
