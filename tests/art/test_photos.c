/* Pictures as phones, printers and packers save and name them; fitting them; and boxes. */
#include <lcms2.h>
#include <string.h>
#include <unistd.h>

#include "art/box.h"
#include "base/file_name.h"
#include "drawn.h"

#define SEED(name) source_path("tests/fuzz/seeds/picture/" name)
/* (200, 40, 40) in Display P3, by the matrices of CSS Color 4. */
#define P3_RED_IN_SRGB 0xda001b

static uint32_t pixel_of(const char *path, int x, int y)
{
    g_autoptr(Clip) clip = art_open((ClipSpec){.paths = LIST(path)});
    g_autoptr(Picture) picture = art_paint(clip, 0, 1);
    return *picture_at(picture, x, y);
}

static void assert_pixel(const char *path, int x, int y, uint32_t expected, int tolerance)
{
    const uint32_t pixel = pixel_of(path, x, y);
    if (art_difference(&pixel, &expected, 1) > tolerance)
        fail_msg("%s has %08x, not %08x", path, pixel, expected);
}

#define CONVERT(...) assert_int_equal(run_program(LIST("convert", __VA_ARGS__)).status, 0)
#define HALVES "-size", "16x16", "xc:rgb(200,40,40)", "xc:rgb(40,40,200)", "+append"

static void assert_half_is_refused(const char *path)
{
    g_autoptr(GBytes) whole = bytes_of_file(path);
    g_autoptr(GBytes) half = g_bytes_new_from_bytes(whole, 0, g_bytes_get_size(whole) * 9 / 10);
    assert_contains(art_refusal((ClipSpec){.paths = LIST(scratch_save("half", half))}),
                    "cannot read this");
}

TEST(heic_avif_tiff_and_bmp_are_read)
{
    assert_pixel(SEED("halves.heic"), 50, 10, 0xff2828c8, 4);
    assert_pixel(SEED("halves-clear.avif"), 10, 10, 0x80641414, 4);
    assert_half_is_refused(SEED("halves.heic"));
    static const char *const ways[][3] = {
        {"a.bmp", "-type", "TrueColor"},  {"b.bmp", "-type", "Palette"},
        {"c.tif", "-compress", "lzw"},    {"d.tif", "-depth", "16"},
        {"e.tif", "-interlace", "plane"}, {"f.tif", "-define", "tiff:tile-geometry=16x16"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        const char *path = scratch_path(ways[i][0]);
        CONVERT(HALVES, ways[i][1], ways[i][2], path);
        assert_pixel(path, 3, 3, 0xffc82828, 0);
        assert_pixel(path, 30, 3, 0xff2828c8, 0);
    }
    assert_half_is_refused(scratch_path("a.bmp"));
    CONVERT(HALVES, "-orient", "left-bottom", scratch_path("turned.tif"));
    assert_pixel(scratch_path("turned.tif"), 3, 30, 0xffc82828, 0);
    assert_contains(art_refusal((ClipSpec){.paths = LIST(scratch_write("a.ai", "%PDF-1.5 <svg"))}),
                    "is a PDF or Illustrator file; export");
}

static const char *save_profile(const char *name, cmsHPROFILE profile)
{
    assert_true(cmsSaveProfileToFile(profile, scratch_path(name)));
    cmsCloseProfile(profile);
    return scratch_path(name);
}

static const char *display_p3(void)
{
    cmsToneCurve *curve = cmsBuildParametricToneCurve(
        NULL, 4, (double[]){2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045});
    const cmsCIExyYTRIPLE corners = {{0.68, 0.32, 1}, {0.265, 0.69, 1}, {0.15, 0.06, 1}};
    cmsHPROFILE profile = cmsCreateRGBProfile(&(cmsCIExyY){0.3127, 0.329, 1}, &corners,
                                              (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    return save_profile("p3.icc", profile);
}

/* Its cyan is the grey of lightness 50, and its magenta and yellow leave no mark. */
static int print_with_grey(const cmsUInt16Number *inks, cmsUInt16Number *lab,
                           G_GNUC_UNUSED void *data)
{
    cmsFloat2LabEncoded(lab, &(cmsCIELab){inks[3] ? 0 : 100 - 50.0 * inks[0] / UINT16_MAX, 0, 0});
    return true;
}

static const char *grey_press(void)
{
    cmsHPROFILE profile = cmsCreateProfilePlaceholder(NULL);
    cmsSetProfileVersion(profile, 2.1);
    cmsSetDeviceClass(profile, cmsSigOutputClass);
    cmsSetColorSpace(profile, cmsSigCmykData);
    cmsSetPCS(profile, cmsSigLabData);
    cmsPipeline *pipeline = cmsPipelineAlloc(NULL, 4, 3);
    cmsStage *table = cmsStageAllocCLut16bit(NULL, 2, 4, 3, NULL);
    cmsStageSampleCLut16bit(table, print_with_grey, NULL, 0);
    cmsPipelineInsertStage(pipeline, cmsAT_END, table);
    cmsWriteTag(profile, cmsSigAToB0Tag, pipeline);
    cmsPipelineFree(pipeline);
    return save_profile("press.icc", profile);
}

TEST(colours_are_converted_from_their_profile)
{
    const char *p3 = display_p3(), *press = grey_press();
    for (const char *const *name = LIST("p3.png", "p3.jpg", "p3.webp", "p3.tif"); *name; name++) {
        CONVERT("-size", "16x16", "xc:rgb(200,40,40)", "-profile", p3, "-quality", "100",
                scratch_path(*name));
        assert_pixel(scratch_path(*name), 3, 3, 0xff000000 | P3_RED_IN_SRGB, 5);
    }
    assert_pixel(SEED("halves-p3.avif"), 3, 3, 0xff000000 | P3_RED_IN_SRGB, 8);
    for (const char *const *name = LIST("inks.jpg", "inks.tif"); *name; name++) {
        CONVERT("-size", "16x16", "xc:cyan", "-colorspace", "CMYK", "-depth", "8", "-profile",
                press, scratch_path(*name));
        assert_pixel(scratch_path(*name), 3, 3, 0xff777777, 3);
    }
    CONVERT(HALVES, "-profile", save_profile("srgb.icc", cmsCreate_sRGBProfile()),
            scratch_path("srgb.png"));
    assert_pixel(scratch_path("srgb.png"), 3, 3, 0xffc82828, 0);
}

TEST(names_match_as_a_mac_or_a_camera_writes_them)
{
    const char *path = scratch_write("Cre\u0300me/E\u0301te\u0301.JPG", "");
    for (const char *const *typed = LIST("Crème/Été.jpg", "crème/été.jpg"); *typed; typed++) {
        g_autofree char *wanted = g_build_filename(scratch_path("."), *typed, NULL);
        g_autofree char *found = file_name_find(wanted);
        assert_true(g_str_has_suffix(found, strstr(path, "Cre")));
    }
    scratch_write("twins/Ab.png", "");
    scratch_write("twins/aB.png", "");
    g_autofree char *unsure = file_name_find(scratch_path("twins/ab.png"));
    assert_int_not_equal(access(unsure, F_OK), 0);

    art_save("show/e\u0301-1.png", LIST("r"));
    art_save("show/é-2.PNG", LIST("g"));
    art_save("show/É-3.png", LIST("b"));
    assert_contains(complaint("files = `é-*.png`; frames = 9;"), "has frames 0 to 1,");
}

#define SHEET(first, second)                                                                       \
    "{'frames': {'" first "': {'frame': {'x': 0, 'y': 0, 'w': 1, 'h': 1}}, '" second               \
    "': {'frame': {'x': 1, 'y': 0, 'w': 1, 'h': 1}}}}"

TEST(an_animation_is_found_across_the_sheets_of_a_pack)
{
    const char *first = scratch_write("pack/sheet-0.json", SHEET("coin_01.png", "coin_04.png"));
    scratch_write("pack/sheet-1.json", SHEET("coin_02.png", "coin_03.png"));
    scratch_write("pack/sheet-2.json", SHEET("coin_01.png", "coin_05.png"));
    art_save("pack/sheet-0.png", LIST("rb"));
    art_save("pack/sheet-1.PNG", LIST("g."));
    art_save("pack/sheet-2.png", LIST("rr"));
    assert_string_equal(art_spell_clip((ClipSpec){CLIP_SOURCE_ATLAS, LIST(first), .tag = "coin"}),
                        "r g . b");
    const char *embedded = scratch_write(
        "pack/whole.json", "{'frames': [], 'meta': {'image': 'data:image/png;base64,AA/A'}}");
    assert_contains(art_refusal((ClipSpec){CLIP_SOURCE_ATLAS, .paths = LIST(embedded)}),
                    "with a separate PNG");
}

TEST(a_picture_is_contained_or_covers)
{
    art_save("show/wide.png",
             LIST("rrrrggggggggbbbb", "rrrrggggggggbbbb", "rrrrggggggggbbbb", "rrrrggggggggbbbb"));
    const Rect contained = drawn_bounds(drawn("file = `wide.png`; size = 80; fit = `contain`;"));
    assert_memory_equal(&contained, (&(Rect){60, 40, 80, 20}), sizeof contained);
    const Picture *covered = drawn("file = `wide.png`; size = 80; fit = `cover`;");
    assert_int_equal(drawn_bounds(covered).height, 80);
    assert_color(covered, 60, 10, 0x00ff00, 0);
    assert_color(covered, 139, 89, 0x00ff00, 0);
    const Picture *round = drawn("svg = `<svg viewBox='0 0 2 2'><circle cx='1' cy='1' "
                                 "r='.5'/></svg>`; size = (160, 100); fit = `cover`;");
    assert_memory_equal(((Rect[]){drawn_bounds(round)}), (&(Rect){60, 10, 80, 80}), sizeof(Rect));
    assert_contains(complaint("file = `wide.png`; fit = `cover`;"), "needs a size");
}

TEST(a_box_has_its_corners_and_its_outline)
{
    const Picture *box =
        drawn("box = `red`; size = (160, 80); radius = 20; outline = `blue`; outline_width = 5;");
    assert_memory_equal(((Rect[]){drawn_bounds(box)}), (&(Rect){20, 10, 160, 80}), sizeof(Rect));
    assert_color(box, 22, 12, 0xffffff, 0);
    assert_color(box, 24, 50, 0x0000ff, 0);
    assert_color(box, 25, 50, 0xff0000, 0);
    assert_true(rect_is_empty(drawn_bounds(drawn("box = `red`; size = (0, 80);"))));
    assert_contains(complaint("box = `red`;"), "a box needs a size");
}

TEST(a_show_in_rich_text_is_told_to_be_plain)
{
    const char *path = scratch_write("rich.conf", "{\\rtf1\\ansi scenes = \\{ \\};}");
    assert_contains(RUN_DIORAMA("check", path).err, "rich text (RTF); save it as plain text");
}

TEST(any_box_covers_the_area_that_geometry_says)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 200; round++) {
        const Size size = {g_rand_int_range(random, 1, 60), g_rand_int_range(random, 1, 60)};
        const BoxStyle style = {ART_RED, ART_BLUE, g_rand_int_range(random, 0, 9),
                                g_rand_int_range(random, 0, 40)};
        g_autoptr(Picture) picture =
            box_paint_part(&style, size, 1, (Rect){0, 0, size.width, size.height});
        const float radius = MIN(style.radius, MIN(size.width, size.height) / 2.0F);
        float area = 0;
        for (int i = 0; i < size.width * size.height; i++)
            area += (picture->pixels[i] >> 24) / 255.0F;
        assert_float_equal(area, size.width * size.height - 0.8584F * radius * radius, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heic_avif_tiff_and_bmp_are_read),
        cmocka_unit_test(colours_are_converted_from_their_profile),
        cmocka_unit_test(names_match_as_a_mac_or_a_camera_writes_them),
        cmocka_unit_test(an_animation_is_found_across_the_sheets_of_a_pack),
        cmocka_unit_test(a_picture_is_contained_or_covers),
        cmocka_unit_test(a_box_has_its_corners_and_its_outline),
        cmocka_unit_test(a_show_in_rich_text_is_told_to_be_plain),
        cmocka_unit_test(any_box_covers_the_area_that_geometry_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
