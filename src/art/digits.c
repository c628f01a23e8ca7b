#include "art/digits.h"

#include <string.h>

#include "art/fonts.h"
#include "base/geometry.h"

#define DIGITS "0123456789"
/* The characters on each side of a number that it may be kerned or joined with. */
#define NEIGHBOURS 2
#define MAX_VERDICTS 1024
#define UNKNOWN_UNITS INT_MIN

/* Under a name of our own, in case Pango comes to define it. */
typedef PangoGlyphString Shaped;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shaped, pango_glyph_string_free)

PangoGlyph digits_glyph(PangoFont *font, char digit)
{
    hb_codepoint_t glyph = 0;
    hb_font_get_nominal_glyph(pango_font_get_hb_font(font), (hb_codepoint_t)digit, &glyph);
    return glyph;
}

int digits_find(const PangoGlyphItem *run, int glyph, const char *text)
{
    const int at = run->item->offset + run->glyphs->log_clusters[glyph];
    PangoFont *const font = run->item->analysis.font;
    return font && g_ascii_isdigit(text[at]) &&
                   run->glyphs->glyphs[glyph].glyph == digits_glyph(font, text[at])
               ? at
               : -1;
}

/* Its left side counts from a digit's origin, and its right side from the end of its advance. */
static PangoRectangle ink_of_all_digits(PangoFont *font)
{
    int left = INT_MAX, top = INT_MAX, right = INT_MIN, bottom = INT_MIN;
    for (const char *digit = DIGITS; *digit; digit++) {
        PangoRectangle ink, cell;
        pango_font_get_glyph_extents(font, digits_glyph(font, *digit), &ink, &cell);
        left = MIN(left, ink.x);
        top = MIN(top, ink.y);
        right = MAX(right, ink.x + ink.width - cell.width);
        bottom = MAX(bottom, ink.y + ink.height);
    }
    return (PangoRectangle){left, top, right - left, bottom - top};
}

void digits_widen_ink(PangoLayout *layout, PangoRectangle *ink)
{
    const char *const text = pango_layout_get_text(layout);
    if (!strpbrk(text, DIGITS))
        return;
    Rect all = {ink->x, ink->y, ink->width, ink->height};
    g_autoptr(PangoLayoutIter) iter = pango_layout_get_iter(layout);
    do {
        const PangoLayoutRun *const run = pango_layout_iter_get_run_readonly(iter);
        PangoRectangle any = {0}, place = {0};
        for (int i = 0, pen = 0; run && i < run->glyphs->num_glyphs;
             pen += run->glyphs->glyphs[i++].geometry.width) {
            if (digits_find(run, i, text) < 0)
                continue;
            if (!any.height) {
                any = ink_of_all_digits(run->item->analysis.font);
                pango_layout_iter_get_run_extents(iter, NULL, &place);
            }
            all = rect_union(
                all, (Rect){place.x + pen + any.x, pango_layout_iter_get_run_baseline(iter) + any.y,
                            any.width + run->glyphs->glyphs[i].geometry.width, any.height});
        }
    } while (pango_layout_iter_next_run(iter));
    *ink = (PangoRectangle){all.x, all.y, all.width, all.height};
}

/* Makes the digits of `number` these two by turns. */
static void alternate(char *number, char first, char second)
{
    for (int count = 0; (number = strpbrk(number, DIGITS)); number++)
        *number = count++ % 2 ? second : first;
}

/* Advances aside. */
static bool differs_only_in_digits(const PangoGlyphString *model, const PangoGlyphString *other,
                                   const char *number, PangoFont *font)
{
    if (model->num_glyphs != other->num_glyphs)
        return false;
    for (int i = 0; i < model->num_glyphs; i++) {
        const PangoGlyphInfo *const a = &model->glyphs[i], *const b = &other->glyphs[i];
        const char character = number[other->log_clusters[i]];
        if (model->log_clusters[i] != other->log_clusters[i] ||
            a->geometry.x_offset != b->geometry.x_offset ||
            a->geometry.y_offset != b->geometry.y_offset ||
            b->glyph != (g_ascii_isdigit(character) ? digits_glyph(font, character) : a->glyph))
            return false;
    }
    return true;
}

static uint16_t find_digit_at(const PangoGlyphString *glyphs, int glyph, const char *number)
{
    return glyph < glyphs->num_glyphs && g_ascii_isdigit(number[glyphs->log_clusters[glyph]])
               ? (uint16_t)glyphs->log_clusters[glyph]
               : NO_DIGIT;
}

/* Returns false if an advance depends on more than its own digit and the next. */
static bool note_advances(const PangoGlyphString *model, const PangoGlyphString *other,
                          const char *number, DigitShift *shifts)
{
    for (int i = 0; i < model->num_glyphs; i++) {
        const int units = other->glyphs[i].geometry.width - model->glyphs[i].geometry.width;
        int *const known = &shifts[i].units[digit_value(number, shifts[i].left_at)]
                                           [digit_value(number, shifts[i].right_at)];
        if (*known != UNKNOWN_UNITS && *known != units)
            return false;
        *known = units;
    }
    return true;
}

/* A shift for each glyph of `number`, which it spoils; NULL if shifts cannot describe it. */
static GArray *try_all_pairs(char *number, const PangoAnalysis *analysis)
{
    g_autoptr(Shaped) model = pango_glyph_string_new();
    g_autoptr(Shaped) other = pango_glyph_string_new();
    const int length = (int)strlen(number);
    pango_shape_with_flags(number, length, NULL, 0, analysis, model, PANGO_SHAPE_NONE);
    g_autoptr(GArray) shifts = g_array_new(false, false, sizeof(DigitShift));
    for (int i = 0; i < model->num_glyphs; i++) {
        DigitShift shift = {.first_glyph = i + 1,
                            .left_at = find_digit_at(model, i, number),
                            .right_at = find_digit_at(model, i + 1, number)};
        for (int pair = 0; pair < 100; pair++)
            shift.units[pair / 10][pair % 10] = UNKNOWN_UNITS;
        g_array_append_val(shifts, shift);
    }
    for (int pair = 0; pair < 100; pair++) {
        alternate(number, DIGITS[pair / 10], DIGITS[pair % 10]);
        pango_shape_with_flags(number, length, NULL, 0, analysis, other, PANGO_SHAPE_NONE);
        if (!differs_only_in_digits(model, other, number, analysis->font) ||
            !note_advances(model, other, number, (void *)shifts->data))
            return NULL;
    }
    return g_steal_pointer(&shifts);
}

static bool moves_anything(const DigitShift *shift)
{
    for (int pair = 0; pair < 100; pair++) {
        const int units = shift->units[pair / 10][pair % 10];
        if (units != 0 && units != UNKNOWN_UNITS)
            return true;
    }
    return false;
}

/* A font that was cut down to a few characters may have only some of the digits. */
static bool come_from_one_font(PangoLayout *layout)
{
    g_autoptr(PangoLayout) all = pango_layout_new(pango_layout_get_context(layout));
    pango_layout_set_font_description(all, pango_layout_get_font_description(layout));
    pango_layout_set_text(all, DIGITS, -1);
    return !pango_layout_get_line_readonly(all, 0)->runs->next;
}

static bool judge_number(const char *start, const char *end, const PangoAnalysis *analysis,
                         GHashTable *verdicts)
{
    g_autofree char *number = g_strndup(start, end - start);
    alternate(number, '0', '0');
    g_autofree char *key =
        g_strdup_printf("%" G_GINT64_MODIFIER "x %d %d %p %s", fonts_identify(analysis->font),
                        analysis->level, analysis->script, (void *)analysis->language, number);
    void *known;
    if (g_hash_table_lookup_extended(verdicts, key, NULL, &known))
        return known;
    g_autoptr(GArray) shifts = try_all_pairs(number, analysis);
    bool verdict = shifts;
    for (guint i = 0; verdict && i < shifts->len; i++)
        verdict = !moves_anything(&g_array_index(shifts, DigitShift, i));
    if (g_hash_table_size(verdicts) == MAX_VERDICTS)
        g_hash_table_remove_all(verdicts);
    g_hash_table_insert(verdicts, g_steal_pointer(&key), GINT_TO_POINTER(verdict));
    return verdict;
}

static bool has_only_plain_digits(const PangoGlyphItem *run, const char *text)
{
    for (int i = 0; i < run->glyphs->num_glyphs; i++) {
        if (g_ascii_isdigit(text[run->item->offset + run->glyphs->log_clusters[i]]) &&
            digits_find(run, i, text) < 0)
            return false;
    }
    return run->item->analysis.font;
}

static bool judge_run(const PangoGlyphItem *run, const char *text, GHashTable *verdicts)
{
    const char *const first = text + run->item->offset, *const last = first + run->item->length;
    for (const char *end = first; (end = strpbrk(end, DIGITS)) && end < last;) {
        const char *start = end;
        for (int i = 0; i < NEIGHBOURS && start > first; i++)
            start = g_utf8_prev_char(start);
        for (int since = 0; since < NEIGHBOURS && end < last; end = g_utf8_next_char(end))
            since = g_ascii_isdigit(*end) ? 0 : since + 1;
        if (!judge_number(start, end, &run->item->analysis, verdicts))
            return false;
    }
    return true;
}

bool digits_are_interchangeable(PangoLayout *layout, GHashTable *verdicts)
{
    const char *const text = pango_layout_get_text(layout);
    for (GSList *line = pango_layout_get_lines_readonly(layout); line; line = line->next) {
        for (GSList *item = ((PangoLayoutLine *)line->data)->runs; item; item = item->next) {
            const PangoGlyphItem *const run = item->data;
            if (!has_only_plain_digits(run, text) || !judge_run(run, text, verdicts))
                return false;
        }
    }
    return !strpbrk(text, DIGITS) || come_from_one_font(layout);
}

static bool add_shifts(const PangoGlyphItem *run, const char *text, int glyphs_before, GArray *all)
{
    const int offset = run->item->offset;
    g_autofree char *words = g_strndup(text + offset, run->item->length);
    if (!strpbrk(words, DIGITS))
        return true;
    g_autoptr(GArray) shifts = try_all_pairs(words, &run->item->analysis);
    if (!shifts || (int)shifts->len != run->glyphs->num_glyphs)
        return false;
    for (guint i = 0; i < shifts->len; i++) {
        DigitShift shift = g_array_index(shifts, DigitShift, i);
        shift.first_glyph += glyphs_before;
        shift.left_at += shift.left_at == NO_DIGIT ? 0 : offset;
        shift.right_at += shift.right_at == NO_DIGIT ? 0 : offset;
        if (moves_anything(&shift))
            g_array_append_val(all, shift);
    }
    return true;
}

bool digits_find_shifts(PangoLayout *layout, GArray *shifts)
{
    const char *const text = pango_layout_get_text(layout);
    int glyphs = 0;
    for (GSList *item = pango_layout_get_line_readonly(layout, 0)->runs; item; item = item->next) {
        const PangoGlyphItem *const run = item->data;
        if (!has_only_plain_digits(run, text) || !add_shifts(run, text, glyphs, shifts))
            return false;
        glyphs += run->glyphs->num_glyphs;
    }
    return come_from_one_font(layout);
}
