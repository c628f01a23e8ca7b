/* Sheets, timing, scaling, SVG, masks and the budget. */
#include <glib/gstdio.h>

#include "art/mask.h"
#include "art/resample.h"
#include "art_support.h"

#define SVG(attributes, body)                                                                      \
    "<svg xmlns='http://www.w3.org/2000/svg' " attributes ">" body "</svg>"

static void cells_come_in_reading_order(G_GNUC_UNUSED void **state)
{
    ClipSpec spec = {.rows = LIST("rrggb", "bb. b"), .cell = {2, 1}};
    assert_string_equal(art_spell_clip(spec), "rr gg bb ..");
    spec.first_frame = 1;
    spec.frame_count = 2;
    assert_string_equal(art_spell_clip(spec), "gg bb");
    spec.frame_count = 4;
    assert_contains(art_refusal(spec), "has frames 0 to 3, but \"frames\" asks for frame 4");
    spec.cell.height = 3;
    assert_contains(art_refusal(spec), "is 5×2 pixels, too small for a cell of 2×3");
}

static void files_are_frames_of_their_own_sizes(G_GNUC_UNUSED void **state)
{
    ClipSpec spec = {.paths = LIST(art_save("1.png", LIST("rg")), art_save("2.png", LIST("b")))};
    assert_string_equal(art_spell_clip(spec), "rg b");
    spec.cell = (Size){1, 1};
    assert_string_equal(art_spell_clip(spec), "r g b");
}

static void timing_does_not_drift(G_GNUC_UNUSED void **state)
{
    ClipSpec spec = {.rows = LIST("rgb"), .cell = {1, 1}};
    g_autoptr(Clip) plain = art_open(spec);
    assert_int_equal(plain->frames[0].end_usec, 62500);
    spec.fps = 3;
    g_autoptr(Clip) slow = art_open(spec);
    assert_int_equal(slow->frames[2].end_usec, G_USEC_PER_SEC);
}

static void palette_colours_are_premultiplied(G_GNUC_UNUSED void **state)
{
    const Color palette[128] = {['x'] = 0x80ff4000};
    g_autoptr(Clip) clip = art_open((ClipSpec){.rows = LIST("x"), .palette = palette});
    g_autoptr(Picture) picture = art_paint(clip, 0, 1);
    assert_int_equal(picture->pixels[0], 0x80802000);
}

static void cells_do_not_bleed_at_any_scale(G_GNUC_UNUSED void **state)
{
    g_autoptr(Clip) clip =
        art_open((ClipSpec){.rows = LIST("rrrgggbbb", "rrrgggbbb"), .cell = {3, 2}});
    for (int tenths = 1; tenths < 50; tenths += 3) {
        g_autoptr(Picture) picture = art_paint(clip, 1, tenths / 10.0f);
        assert_null(strpbrk(art_spell(picture), "?rb."));
    }
}

static void pixel_art_stays_crisp(G_GNUC_UNUSED void **state)
{
    g_autoptr(Clip) clip = art_open((ClipSpec){.rows = LIST("rg", ".b")});
    g_autoptr(ArtPainter) painter = art_painter_new((ArtScale){3, 2, false});
    g_autoptr(Picture) crisp = clip_paint(clip, 0, painter, NULL);
    assert_string_equal(art_spell(crisp), "rrrggg/rrrggg/...bbb/...bbb");
    assert_string_equal(art_spell_clip((ClipSpec){.rows = LIST("rg"), .size = {4, 1}}), "rrgg");
    g_autoptr(Picture) smooth = art_paint(clip, 0, 2);
    assert_string_equal(art_spell(smooth), "r?\?g/?\?\?\?/?\?\?\?/.?\?b");
}

static Size random_size(GRand *random)
{
    return (Size){g_rand_int_range(random, 1, 70), g_rand_int_range(random, 1, 70)};
}

static void scaling_keeps_flat_colours_and_valid_pixels(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 300; round++) {
        const Size from = random_size(random), to = random_size(random);
        const bool flat = round % 2;
        g_autoptr(Picture) picture = picture_new(from.width, from.height);
        for (int i = 0; i < from.width * from.height; i++)
            picture->pixels[i] =
                flat && i ? picture->pixels[0] : pixel_premultiply(g_rand_int(random));
        g_autoptr(Picture) scaled = resample(picture, to, round % 4 < 2);
        assert_true(scaled->width == to.width && scaled->height == to.height);
        for (int i = 0; i < to.width * to.height; i++) {
            const uint32_t pixel = scaled->pixels[i];
            assert_true(MAX(pixel >> 16 & 0xff, MAX(pixel >> 8 & 0xff, pixel & 0xff)) <= pixel >>
                        24);
            assert_true(!flat || pixel == picture->pixels[0]);
        }
    }
}

static void an_svg_is_drawn_at_the_screens_scale(G_GNUC_UNUSED void **state)
{
    ClipSpec spec = {.svg = "\n  <?xml version='1.0'?>" SVG(
                         "viewBox='0 0 2 1'", "<rect width='.5' height='1' fill='red'/><rect x='1' "
                                              "width='1' height='.5' fill='blue'/>")};
    g_autoptr(Clip) clip = art_open(spec);
    g_autoptr(Picture) picture = art_paint(clip, 0, 2);
    assert_string_equal(art_spell(picture), "r.bb/r...");
    spec.cell = (Size){1, 1};
    spec.size = (Extent){4, 2};
    assert_string_equal(art_spell_clip(spec), "rr../rr.. bbbb/....");
}

static void an_svg_has_the_size_that_a_browser_gives_it(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *markup;
        int width, height;
    } cases[] = {
        {SVG("width='30' height='20' viewBox='0 0 3 2'", ""), 30, 20},
        {SVG("width='1in' height='25.4mm'", ""), 96, 96},
        {SVG("width='100%' height='100%' viewBox='5 5 64 32'", ""), 64, 32},
        {SVG("height='10' viewBox='0 0 64 32'", ""), 20, 10},
        {"<svg><circle cx='8' cy='9' r='8'/></svg>", 16, 17},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Clip) clip = art_open((ClipSpec){.svg = cases[i].markup});
        assert_int_equal(clip->frames[0].size.width, cases[i].width);
        assert_int_equal(clip->frames[0].size.height, cases[i].height);
    }
    assert_contains(art_refusal((ClipSpec){.svg = "<svg><g></svg>"}), "cannot read this SVG");
    assert_contains(art_refusal((ClipSpec){.svg = "<svg/>"}), "holds no picture");
    assert_contains(art_refusal((ClipSpec){.svg = SVG("width='1e9' height='5'", "")}),
                    "limit is 16384");
}

static void an_svg_reaches_only_into_its_own_folder(G_GNUC_UNUSED void **state)
{
    art_save("outside.png", LIST("r"));
    art_save("drawing/inside.png", LIST("g"));
    const char *path = scratch_write(
        "drawing/a.svg",
        "\ufeff" SVG("width='2' height='1'",
                     "<image href='inside.png' width='1' height='1' image-rendering='pixelated'/>"
                     "<image href='../outside.png' x='1' width='1' height='1'/>"));
    assert_string_equal(art_spell_clip((ClipSpec){.paths = LIST(path)}), "g.");
}

static void sample_svgs_draw_something(G_GNUC_UNUSED void **state)
{
    g_autoptr(Clip) clip =
        art_open((ClipSpec){.paths = LIST(sample_path("images/svg/illustrator-characters.svg"),
                                          sample_path("images/svg/illustrator-rocket.svg"),
                                          sample_path("images/svg/inkscape-tiled-icon.svg"))});
    const int widths[] = {600, 128, 32};
    for (int i = 0; i < 3; i++) {
        g_autoptr(Picture) picture = art_paint(clip, i, 1);
        assert_int_equal(picture->width, widths[i]);
        assert_contains(art_spell(picture), "?\?\?\?");
    }
}

static void a_file_is_opened_once(G_GNUC_UNUSED void **state)
{
    const char *path = art_save("once.png", LIST("rg", "bb"));
    g_autoptr(ArtLoader) loader = art_loader_new(4 * sizeof(uint32_t));
    ClipSpec spec = {.paths = LIST(path), .cell = {2, 1}, .frame_count = 1};
    g_autoptr(Clip) top = clip_open(loader, &spec, NULL);
    g_autoptr(Clip) same = clip_open(loader, &spec, NULL);
    assert_ptr_equal(same, top);
    assert_string_equal(clip_path(top, 0), path);
    spec.first_frame = 1;
    g_autoptr(Clip) bottom = clip_open(loader, &spec, NULL);
    assert_non_null(bottom);
    g_autoptr(Picture) picture = art_paint(bottom, 0, 1);
    assert_string_equal(art_spell(picture), "bb");

    spec.size = (Extent){4, 2};
    assert_null(clip_open(loader, &spec, NULL));
}

static void an_absurd_size_is_refused(G_GNUC_UNUSED void **state)
{
    assert_contains(art_refusal((ClipSpec){.rows = LIST("r"), .size = {16000, 16000}}),
                    "stage.art_megabytes");
    assert_contains(art_refusal((ClipSpec){.rows = LIST("r"), .size = {1e30f, 1}}),
                    "limit is 16384");
    assert_contains(
        art_refusal((ClipSpec){.svg = SVG("width='9999' height='9999'", ""), .cell = {1, 1}}),
        "limit of 65536 frames");

    g_autoptr(Clip) clip = art_open((ClipSpec){.rows = LIST("r"), .size = {900, 900}});
    g_autoptr(ArtPainter) painter = art_painter_new((ArtScale){17, 17, false});
    g_autoptr(GError) error = NULL;
    assert_null(clip_paint(clip, 0, painter, &error));
    assert_contains(error->message, "15300×15300 pixels on this screen");
}

static void a_mask_leaves_out_what_is_nearly_clear(G_GNUC_UNUSED void **state)
{
    g_autoptr(Picture) picture = picture_new(130, 2);
    *picture_at(picture, 64, 0) = ART_RED;
    *picture_at(picture, 129, 1) = 0x80000000;
    *picture_at(picture, 3, 1) = 0x08000000;
    g_autofree Mask *mask = mask_new(picture);
    for (int y = -1; y <= 2; y++) {
        for (int x = -1; x <= 130; x++)
            assert_int_equal(mask_test(mask, x, y), (x == 64 && y == 0) || (x == 129 && y == 1));
    }
}

static void premultiplying_many_pixels_equals_doing_each(G_GNUC_UNUSED void **state)
{
    uint32_t row[259];
    for (uint32_t value = 0; value < 256; value++) {
        const uint32_t color = value << 16 | (255 - value) << 8 | (value ^ 0x55);
        for (uint32_t i = 0; i < G_N_ELEMENTS(row); i++)
            row[i] = (i & 0xff) << 24 | color;
        pixels_premultiply(row, G_N_ELEMENTS(row));
        for (uint32_t i = 0; i < G_N_ELEMENTS(row); i++)
            assert_int_equal(row[i], pixel_premultiply((i & 0xff) << 24 | color));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_come_in_reading_order),
        cmocka_unit_test(files_are_frames_of_their_own_sizes),
        cmocka_unit_test(timing_does_not_drift),
        cmocka_unit_test(palette_colours_are_premultiplied),
        cmocka_unit_test(cells_do_not_bleed_at_any_scale),
        cmocka_unit_test(pixel_art_stays_crisp),
        cmocka_unit_test(scaling_keeps_flat_colours_and_valid_pixels),
        cmocka_unit_test(an_svg_is_drawn_at_the_screens_scale),
        cmocka_unit_test(an_svg_has_the_size_that_a_browser_gives_it),
        cmocka_unit_test(an_svg_reaches_only_into_its_own_folder),
        cmocka_unit_test(sample_svgs_draw_something),
        cmocka_unit_test(a_file_is_opened_once),
        cmocka_unit_test(an_absurd_size_is_refused),
        cmocka_unit_test(a_mask_leaves_out_what_is_nearly_clear),
        cmocka_unit_test(premultiplying_many_pixels_equals_doing_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
