/* A show's own fonts, and how words are fitted and broken. */
#include <pango/pangocairo.h>
#include <string.h>
#include <unistd.h>

#include "art/text.h"
#include "art/typography.h"
#include "drawn.h"

#define SERIF_FILE "/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf"
#define IN_FONT(font) "text = `Brand`; color = `black`; font = `" font " 40`;"

static void replace_all(GByteArray *font, const void *old, const void *new, size_t length)
{
    for (void *found; (found = memmem(font->data, font->len, old, length));)
        memcpy(found, new, length);
}

/* DejaVu Serif, as the family "Poster Black". */
static GBytes *poster_font(void)
{
    GByteArray *font = g_bytes_unref_to_array(bytes_of_file(SERIF_FILE));
    replace_all(font, "DejaVu Serif", "Poster Black", 12);
    replace_all(font, u"DejaVu Serif", u"Poster Black", 23);
    return g_byte_array_free_to_bytes(font);
}

static void append_words(GByteArray *bytes, const uint32_t *words, int count)
{
    for (int i = 0; i < count; i++)
        g_byte_array_append(bytes, (uint8_t *)&(uint32_t){GUINT32_TO_BE(words[i])}, 4);
}

/* A WOFF whose tables are not compressed. */
static GBytes *as_woff(GBytes *font)
{
    const uint32_t *sfnt = g_bytes_get_data(font, NULL);
    const uint32_t count = GUINT32_FROM_BE(sfnt[1]) >> 16, shift = 32 + 4 * count;
    const uint32_t size = g_bytes_get_size(font), start = 12 + 16 * count;
    GByteArray *woff = g_byte_array_new();
    append_words(woff, (uint32_t[11]){0x774f4646, 0x10000, size + shift, count << 16, size}, 11);
    for (const uint32_t *table = sfnt + 3; table < sfnt + start / 4; table += 4) {
        const uint32_t length = GUINT32_FROM_BE(table[3]);
        append_words(woff,
                     (uint32_t[]){GUINT32_FROM_BE(table[0]), GUINT32_FROM_BE(table[2]) + shift,
                                  length, length, GUINT32_FROM_BE(table[1])},
                     5);
    }
    g_byte_array_append(woff, (const uint8_t *)sfnt + start, size - start);
    return g_byte_array_free_to_bytes(woff);
}

TEST(a_font_is_found_by_its_family_or_its_file)
{
    g_autoptr(GBytes) font = poster_font();
    g_autoptr(GBytes) woff = as_woff(font);
    const Picture *serif = drawn(IN_FONT("DejaVu Serif"));
    assert_contains(complaint(IN_FONT("Poster Black")), "show.conf:2: the font \"Poster");
    assert_contains(complaint(IN_FONT("DejaVu Serf")), "did you mean \"DejaVu Serif\"?");
    assert_contains(complaint(IN_FONT("my brand.ttf")), "my brand.ttf is missing");
    assert_false(drawn_alike(drawn(IN_FONT("Poster Black")), serif));

    scratch_save("show/my brand.TTF", font);
    assert_true(drawn_alike(drawn(IN_FONT("my brand.ttf")), serif));
    const char *path = scratch_save("show/Fonts/web/poster.woff", woff);
    assert_string_equal(complaint(IN_FONT("Poster Black")), "");
    assert_true(drawn_alike(drawn(IN_FONT("poster black")), serif));
    assert_int_equal(truncate(path, 100000), 0);
    assert_contains(complaint(IN_FONT("Fonts/web/poster.woff")), "is not a whole");
}

#define IN_SVG(style, family)                                                                      \
    "svg = `<svg viewBox='0 0 200 100'>" style "<text y='50' font-size='40' font-family='" family  \
    "'>Brand</text></svg>`;"

TEST(an_svg_uses_its_own_fonts_and_the_shows)
{
    g_autoptr(GBytes) font = poster_font();
    const Picture *serif = drawn(IN_SVG("", "DejaVu Serif"));
    g_autofree char *encoded =
        g_base64_encode(g_bytes_get_data(font, NULL), g_bytes_get_size(font));
    g_autofree char *embedded =
        g_strdup_printf(IN_SVG("<style>@font-face{font-family:'Shop';src:url(gone.woff2),url(data:"
                               "font/ttf;base64,%s)}</style>",
                               "Shop"),
                        encoded);
    assert_true(drawn_alike(drawn(embedded), serif));
    scratch_save("show/Fonts/poster.ttf", font);
    assert_true(drawn_alike(drawn(IN_SVG("", "Poster Black")), serif));
}

TEST(a_font_that_is_overwritten_is_replaced_until_it_returns)
{
    g_autoptr(GBytes) font = poster_font();
    g_autoptr(ArtPainter) painter = art_painter_new((ArtScale){1, 1, true});
    const char *path = scratch_save("changing/poster.ttf", font);
    const TextStyle style = {.font = "Poster Black 40", .font_folder = scratch_path("changing")};
    const float width = text_measure(&style, "Brand", painter).width;
    assert_int_equal(truncate(path, 0), 0);
    picture_free(text_paint(&style, "Other words", painter));
    assert_true(text_measure(&style, "Brand", painter).width != width);
    scratch_save("changing/poster.ttf", font);
    assert_true(text_measure(&style, "Brand", painter).width == width);
}

/* Its lines, joined by "|", when each may be `letters` long. */
static char *wrap(const char *text, int letters)
{
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    g_autoptr(PangoLayout) layout = pango_layout_new(context);
    g_object_unref(context);
    g_autoptr(PangoFontDescription) font =
        pango_font_description_from_string("DejaVu Sans Mono 20px");
    g_autoptr(PangoAttrList) attributes = typography_attributes(text, "");
    pango_layout_set_font_description(layout, font);
    pango_layout_set_text(layout, text, -1);
    pango_layout_set_attributes(layout, attributes);
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_width(layout, (letters * 12 + 6) * PANGO_SCALE);
    GString *lines = g_string_new(NULL);
    for (GSList *item = pango_layout_get_lines_readonly(layout); item; item = item->next) {
        const PangoLayoutLine *line = item->data;
        g_string_append_printf(lines, "%s%.*s", lines->len ? "|" : "", line->length,
                               text + line->start_index);
    }
    return g_string_free(lines, false);
}

TEST(no_line_ends_inside_a_price_or_a_syllable)
{
    static const char *const cases[][2] = {
        {"Now at 1 299 €", "Now at |1 299 €"},
        {"Now just € 15", "Now just |€ 15"},
        {"Now at 15 % off", "Now at |15 % off"},
        {"5 € 6 € 7 € 8 €", "5 € 6 € |7 € 8 €"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *lines = wrap(cases[i][0], 10);
        assert_string_equal(lines, cases[i][1]);
    }
    for (int letters = 4; letters < 12; letters++) {
        g_autofree char *lines = wrap("សូមស្វាគមន៍ចុចលើអេក្រង់ក្រង់", letters);
        assert_contains(lines, "|");
        assert_null(strstr(lines, "\u17d2|"));
        assert_null(strstr(lines, "|ង់"));
    }
}

#define BLACK_TEXT(words, rest) "text = `" words "`; color = `black`; " rest

TEST(a_box_shrinks_its_text_before_it_splits_a_word)
{
    for (const char *const *sprite =
             LIST(BLACK_TEXT("€1,299.00", "font = `Sans Bold 48`; size = (150, 100);"),
                  BLACK_TEXT("1 299,00 €", "font = `Sans Bold 48`; size = (150, 100);"),
                  BLACK_TEXT("HAMBURGER", "font = `Sans 30`; width = 150;"));
         *sprite; sprite++) {
        const Rect ink = drawn_bounds(drawn(*sprite));
        assert_in_range(ink.width, 135, 150);
        assert_in_range(ink.height, 15, 32);
    }
}

TEST(any_words_fill_their_box_and_stay_inside_it)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(ArtPainter) painter = art_painter_new((ArtScale){1, 1, true});
    for (int round = 0; round < 40; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        const int count = g_rand_int_range(random, 1, 40);
        for (int i = 0; i < count; i++)
            g_string_append(text, g_rand_boolean(random) ? "\u25a0" : " \u25a0");
        const TextStyle style = {
            .font = "DejaVu Sans 90",
            .color = ART_RED,
            .box = {g_rand_int_range(random, 150, 400), g_rand_int_range(random, 60, 200)}};
        g_autoptr(Picture) picture = text_paint(&style, text->str, painter);
        assert_int_equal(picture->width, style.box.width);
        assert_int_equal(picture->height, style.box.height);
        int corners = 0;
        for (int y = 1; y < picture->height; y++) {
            for (int x = 1; x < picture->width; x++)
                corners += *picture_at(picture, x, y) == ART_RED &&
                           *picture_at(picture, x - 1, y) != ART_RED &&
                           *picture_at(picture, x, y - 1) != ART_RED;
        }
        assert_int_equal(corners, count);
    }
}

TEST(words_sit_where_their_box_says)
{
#define IN_BOX(words, keys)                                                                        \
    drawn_bounds(drawn(BLACK_TEXT(words, "font = `Sans 20`; size = (200, 100);" keys)))
    const Rect first = IN_BOX("Hill", "align = `start`; valign = `top`;");
    const Rect last = IN_BOX("12 שלום", "align = `start`; valign = `bottom`;");
    assert_true(first.x < 5 && first.y < 10);
    assert_true(last.x + last.width > 195 && last.y + last.height > 90);
    const Rect plate = IN_BOX("Hill", "background = `red`;");
    assert_true(plate.width == 200 && plate.height == 100);
}

TEST(han_takes_the_forms_of_its_language)
{
#define HAN(words, font) drawn(BLACK_TEXT(words, "font = `" font " 40`;"))
    assert_true(drawn_alike(HAN("门直 骨", "Sans"), HAN("门直 骨", "Noto Sans CJK SC")));
    assert_true(drawn_alike(HAN("門直 骨", "Sans"), HAN("門直 骨", "Noto Sans CJK TC")));
    assert_true(drawn_alike(HAN("直す骨", "Sans"), HAN("直す骨", "Noto Sans CJK JP")));
    assert_false(drawn_alike(HAN("直骨", "Sans"), HAN("直骨", "Noto Sans CJK JP")));
}

TEST(a_text_past_the_limit_is_shrunk_and_named)
{
    g_autofree char *wide = g_strnfill(3000, 'W');
    g_autofree char *sprite = g_strdup_printf("text = `%s`; font = `Sans 400`;", wide);
    assert_contains(complaint(sprite), "give it a width");
    g_autoptr(ArtPainter) painter = art_painter_new((ArtScale){2, 2, true});
    memset(wide + 1, ' ', 2998);
    g_autoptr(Picture) picture =
        text_paint(&(TextStyle){.font = "Sans 400", .color = ART_RED}, wide, painter);
    uint32_t ink_at_end = 0;
    for (int x = picture->width - 20; x < picture->width; x++)
        ink_at_end |= *picture_at(picture, x, picture->height / 2);
    assert_int_equal(picture->width, 16384);
    assert_true(ink_at_end);
}

TEST(a_qr_code_with_accents_scans_right)
{
    drawn("qr = `Café crème offert`; size = 100;");
    assert_string_equal(
        run_program(LIST("zbarimg", "--nodbus", "-q", "--raw", scratch_path("drawn.png"))).out,
        "Café crème offert\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_font_is_found_by_its_family_or_its_file),
        cmocka_unit_test(an_svg_uses_its_own_fonts_and_the_shows),
        cmocka_unit_test(a_font_that_is_overwritten_is_replaced_until_it_returns),
        cmocka_unit_test(no_line_ends_inside_a_price_or_a_syllable),
        cmocka_unit_test(a_box_shrinks_its_text_before_it_splits_a_word),
        cmocka_unit_test(any_words_fill_their_box_and_stay_inside_it),
        cmocka_unit_test(words_sit_where_their_box_says),
        cmocka_unit_test(han_takes_the_forms_of_its_language),
        cmocka_unit_test(a_text_past_the_limit_is_shrunk_and_named),
        cmocka_unit_test(a_qr_code_with_accents_scans_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
