/* Text and QR codes. */
#include "art/qr.h"
#include "art/text.h"
#include "art_support.h"

static ArtPainter *painter;
static const TextStyle plain = {.font = "Sans 40", .color = ART_RED};

static int make_painter(G_GNUC_UNUSED void **state)
{
    painter = art_painter_new((ArtScale){1, 1, true});
    return 0;
}

static int free_painter(G_GNUC_UNUSED void **state)
{
    art_painter_free(painter);
    return 0;
}

/* The box round the pixels of exactly this value. */
static Rect bounds_of(const Picture *picture, uint32_t pixel)
{
    Rect bounds = {0};
    for (int i = 0; i < picture->width * picture->height; i++) {
        if (picture->pixels[i] == pixel)
            bounds = rect_union(bounds, (Rect){i % picture->width, i / picture->width, 1, 1});
    }
    return bounds;
}

static Rect ink_of(TextStyle style, const char *string)
{
    g_autoptr(Picture) picture = text_paint(&style, string, painter);
    return bounds_of(picture, ART_RED);
}

static void font_sizes_are_stage_pixels(G_GNUC_UNUSED void **state)
{
    assert_in_range(ink_of((TextStyle){.font = "Sans 100", .color = ART_RED}, "H").height, 68, 75);
    const Extent size = text_measure(&plain, "Score 12", painter);
    g_autoptr(ArtPainter) stretched = art_painter_new((ArtScale){3, 2, true});
    g_autoptr(Picture) picture = text_paint(&plain, "Score 12", stretched);
    assert_int_equal(picture->width, size.width * 3);
    assert_int_equal(picture->height, size.height * 2);
    assert_in_range(bounds_of(picture, ART_RED).width, picture->width * 9 / 10, picture->width);
}

static void an_outline_surrounds_the_letters(G_GNUC_UNUSED void **state)
{
    TextStyle style = {.font = "Sans Bold 40", .color = ART_RED, .outline = ART_BLUE};
    for (int width = 3; width < 12; width += 4) {
        style.outline_width = width;
        g_autoptr(Picture) picture = text_paint(&style, "HIH", painter);
        const Rect letters = bounds_of(picture, ART_RED), outline = bounds_of(picture, ART_BLUE);
        assert_in_range(letters.x - outline.x, width - 1, width + 1);
        assert_in_range(outline.width - letters.width, 2 * width - 1, 2 * width + 1);
        assert_in_range(outline.height - letters.height, 2 * width - 1, 2 * width + 1);
    }
    style.color = 0x80ff0000;
    g_autoptr(Picture) glassy = text_paint(&style, "H", painter);
    assert_false(rect_is_empty(bounds_of(glassy, 0x80800000)));
}

static void lines_wrap_and_align_the_same_in_every_script(G_GNUC_UNUSED void **state)
{
    TextStyle style = plain;
    style.width = 300;
    assert_true(text_measure(&style, "one two three four five", painter).height > 80);
    assert_true(text_measure(&style, "Donaudampfschifffahrt", painter).width < 310);
    for (const char *const *word = LIST("Hill", "שלום"); *word; word++) {
        style.align = TEXT_ALIGN_LEFT;
        assert_in_range(ink_of(style, *word).x, 0, 10);
        style.align = TEXT_ALIGN_CENTER;
        assert_in_range(ink_of(style, *word).x, 90, 130);
        style.align = TEXT_ALIGN_RIGHT;
        assert_in_range(ink_of(style, *word).x, 190, 250);
    }
}

static void arabic_is_joined_and_hebrew_runs_leftward(G_GNUC_UNUSED void **state)
{
    assert_true(text_measure(&plain, "ببب", painter).width <
                2.5f * text_measure(&plain, "ب", painter).width);
    assert_true(ink_of(plain, "ש\u00a0\u00a0\u00a0").x > 25);
    assert_true(ink_of(plain, "H\u00a0\u00a0\u00a0").x < 10);
}

static void emoji_keep_their_colours(G_GNUC_UNUSED void **state)
{
    const TextStyle style = {.font = "Sans 40", .color = ART_RED, .outline = ART_RED};
    g_autoptr(Picture) picture = text_paint(&style, "💚", painter);
    const uint32_t middle = *picture_at(picture, picture->width / 2, picture->height / 2);
    assert_true((middle >> 8 & 0xff) > (middle >> 16 & 0xff));
}

static void only_characters_without_a_font_are_missing(G_GNUC_UNUSED void **state)
{
    assert_null(text_missing_characters(
        &plain, "<b>a & b\t红包\r\nสวัสดี नमस्ते ❤️\u200d", painter));
    g_autofree char *missing =
        text_missing_characters(&plain, "a\U0010fffd\n\U0010fffd\U0010fffc", painter);
    assert_string_equal(missing, "\U0010fffd\U0010fffc");
}

static void any_text_gives_a_picture(G_GNUC_UNUSED void **state)
{
    g_autoptr(Picture) empty = text_paint(&plain, "", painter);
    assert_string_equal(art_spell(empty), ".");
    g_autofree char *wide = g_strnfill(9000, 'W');
    g_autofree char *tall = g_strnfill(9000, '\n');
    for (const char *const *font = LIST("", "Sans 0.01", "No Such Font 20", "Sans 999999"); *font;
         font++) {
        for (const char *const *text = LIST(" ", "\xff\xc3", wide, tall); *text; text++) {
            g_autoptr(Picture) picture =
                text_paint(&(TextStyle){.font = *font, .color = ART_RED}, *text, painter);
            assert_in_range(picture->width, 1, 16384);
            assert_in_range(picture->height, 1, MIN(16384, (16 << 20) / picture->width));
        }
    }
}

static void a_qr_code_is_crisp_and_scans_at_every_scale(G_GNUC_UNUSED void **state)
{
    static const ArtScale scales[] = {{0.42f, 0.42f, true}, {1, 1, true}, {1.7f, 0.9f, true}};
    const char *path = scratch_path("code.png");
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        g_autoptr(ArtPainter) scaled = art_painter_new(scales[i]);
        g_autoptr(Picture) picture = qr_paint("Prize K7M-Q2X", (Extent){200, 200}, scaled, NULL);
        assert_int_equal(picture->width, lroundf(200 * scales[i].x));
        for (int n = 0; n < picture->width * picture->height; n++)
            assert_true(picture->pixels[n] == COLOR_BLACK || picture->pixels[n] == COLOR_WHITE);
        const Rect code = bounds_of(picture, COLOR_BLACK);
        assert_true(code.width == code.height && code.width % 21 == 0);
        assert_true(MIN(code.x, code.y) >= 4 * code.width / 21);
        assert_true(picture_save_png(picture, path, NULL));
        assert_string_equal(run_program(LIST("zbarimg", "--nodbus", "--quiet", "--raw", path)).out,
                            "Prize K7M-Q2X\n");
    }
}

static void a_qr_code_that_cannot_fit_is_refused(G_GNUC_UNUSED void **state)
{
    g_autoptr(Picture) empty = qr_paint("", (Extent){2, 1}, painter, NULL);
    assert_string_equal(art_spell(empty), "..");
    g_autoptr(GError) error = NULL;
    assert_null(qr_paint("hello", (Extent){28, 28}, painter, &error));
    assert_contains(error->message, "at least 29 pixels");
    g_autofree char *essay = g_strnfill(3000, 'x');
    assert_null(qr_paint(essay, (Extent){900, 900}, painter, NULL));
}

static void a_plate_grows_with_the_words(G_GNUC_UNUSED void **state)
{
    const TextStyle style = {.font = "Sans 40", .color = ART_RED, .background = ART_BLUE};
    for (const char *const *words = LIST("H", "HHHH\nHH"); *words; words++) {
        g_autoptr(Picture) picture = text_paint(&style, *words, painter);
        const Rect plate = bounds_of(picture, ART_BLUE), ink = bounds_of(picture, ART_RED);
        assert_int_equal(plate.width, picture->width);
        assert_int_equal(plate.height, picture->height);
        assert_in_range(ink.x, 24, 30);
        assert_in_range(picture->width - ink.x - ink.width, 24, 30);
        assert_int_equal(picture->pixels[0], 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(font_sizes_are_stage_pixels),
        cmocka_unit_test(an_outline_surrounds_the_letters),
        cmocka_unit_test(a_plate_grows_with_the_words),
        cmocka_unit_test(lines_wrap_and_align_the_same_in_every_script),
        cmocka_unit_test(arabic_is_joined_and_hebrew_runs_leftward),
        cmocka_unit_test(emoji_keep_their_colours),
        cmocka_unit_test(only_characters_without_a_font_are_missing),
        cmocka_unit_test(any_text_gives_a_picture),
        cmocka_unit_test(a_qr_code_is_crisp_and_scans_at_every_scale),
        cmocka_unit_test(a_qr_code_that_cannot_fit_is_refused),
    };
    return cmocka_run_group_tests(tests, make_painter, free_painter);
}
