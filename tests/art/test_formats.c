/* Every kind of picture file, against independent decoders; and the same files damaged. */
#include <glob.h>
#include <string.h>

#include "art/gif_writer.h"
#include "art_support.h"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glob_t, globfree)

typedef struct {
    int32_t width, height, msec;
    uint32_t pixels[];
} ExpectedFrame;

static void compare_clip(const char *name, const char *expected_path, int tolerance)
{
    g_auto(GStrv) parts = g_strsplit_set(name, "@", 2);
    g_autofree char *data = NULL;
    size_t length, offset = 0;
    assert_true(g_file_get_contents(expected_path, &data, &length, NULL));
    const ExpectedFrame *first = (const ExpectedFrame *)data;
    const Extent size = parts[1] ? (Extent){first->width, first->height} : (Extent){0};
    g_autoptr(Clip) clip = art_open((ClipSpec){.paths = LIST(parts[0]), .size = size});
    g_autoptr(ArtPainter) painter = art_painter_new((ArtScale){1, 1, true});

    for (int i = 0; i < clip->frame_count; i++) {
        assert_true(offset < length);
        const ExpectedFrame *expected = (const ExpectedFrame *)(data + offset);
        const size_t count = (size_t)expected->width * expected->height;
        g_autoptr(Picture) picture = clip_paint(clip, i, painter, NULL);
        assert_non_null(picture);
        assert_int_equal(picture->width, expected->width);
        assert_int_equal(picture->height, expected->height);
        const int difference = art_difference(picture->pixels, expected->pixels, count);
        if (difference > tolerance)
            fail_msg("%s: frame %d differs by %d", name, i, difference);
        if (clip->frame_count > 1 && expected->msec > 10)
            assert_int_equal(clip->frames[i].end_usec - (i ? clip->frames[i - 1].end_usec : 0),
                             expected->msec * 1000);
        offset += sizeof *expected + count * sizeof(uint32_t);
    }
    assert_int_equal(offset, length);
}

static void compare(const char *const *names, int tolerance)
{
    const char *folder = scratch_path("expected");
    art_reference("decode", folder, names);
    for (int i = 0; names[i]; i++) {
        g_autofree char *expected_path = g_strdup_printf("%s/%d", folder, i);
        compare_clip(names[i], expected_path, tolerance);
    }
}

static glob_t find(const char *folder, const char *pattern)
{
    g_autofree char *whole = g_build_filename(folder, pattern, NULL);
    glob_t found;
    assert_int_equal(glob(whole, GLOB_BRACE, NULL, &found), 0);
    return found;
}

static int make_own_pictures(G_GNUC_UNUSED void **state)
{
    art_reference("make", scratch_path("own"), NULL);
    return 0;
}

static void own_pictures_match_the_reference(G_GNUC_UNUSED void **state)
{
    g_auto(glob_t) found = find(scratch_path("own"), "*");
    compare((const char *const *)found.gl_pathv, 1);
}

static void sample_pictures_match_the_reference(G_GNUC_UNUSED void **state)
{
    g_auto(glob_t) found = find(sample_path("."), "{images/{pngsuite,jpeg,gif,webp}/*,art/*/*}");
    compare((const char *const *)found.gl_pathv, 2);
}

static void sample_atlases_match_the_reference(G_GNUC_UNUSED void **state)
{
    g_auto(glob_t) found = find(sample_path("atlases"), "{aseprite,texturepacker}*/*.json");
    compare((const char *const *)found.gl_pathv, 0);
    assert_contains(
        art_refusal((ClipSpec){.paths = LIST(sample_path("atlases/flash-p1-walk/p1_walk.json"))}),
        "save it as UTF-8");
}

static void shrinking_matches_the_reference(G_GNUC_UNUSED void **state)
{
    compare(LIST(scratch_path("own/RGB.png@71x39"), scratch_path("own/RGBA.png@31x17"),
                 scratch_path("own/RGB.png@72x9"), scratch_path("own/RGB.png@1x1")),
            6);
    /* These are decoded at a half and a quarter of their size. */
    compare(LIST(scratch_path("own/L.jpg@30x20"), scratch_path("own/turned-6.jpg@1x2")), 8);
}

static void a_file_cut_short_is_refused(G_GNUC_UNUSED void **state)
{
    g_auto(glob_t) found = find(scratch_path("own"), "*");
    const char *path = scratch_path("cut");
    for (char **name = found.gl_pathv; *name; name++) {
        g_autofree char *data = NULL;
        size_t length;
        assert_true(g_file_get_contents(*name, &data, &length, NULL));
        const size_t cuts[] = {12, length * 2 / 3, length - 3};
        for (size_t i = 0; i < G_N_ELEMENTS(cuts); i++) {
            assert_true(g_file_set_contents(path, data, cuts[i], NULL));
            const char *message = art_refusal((ClipSpec){.paths = LIST(path)});
            assert_contains(message, path);
            assert_contains(message, i ? "cut short" : "cannot read this");
        }
    }
}

/* A copy of one of our own pictures, with some bytes replaced. */
static const char *refusal_of_edit(const char *name, size_t offset, const char *bytes, size_t count)
{
    g_autofree char *data = NULL;
    size_t length;
    assert_true(g_file_get_contents(scratch_path(name), &data, &length, NULL));
    memcpy(data + offset, bytes, count);
    assert_true(g_file_set_contents(scratch_path("edited"), data, length, NULL));
    return art_refusal((ClipSpec){.paths = LIST(scratch_path("edited"))});
}

static void damage_is_refused(G_GNUC_UNUSED void **state)
{
    assert_contains(refusal_of_edit("own/RGB.png", 100, "oops", 4), "PNG: it is damaged");
    assert_contains(refusal_of_edit("own/RGB.jpg", 700, "\xff\xd3", 2), "JPEG: Corrupt");
    assert_contains(refusal_of_edit("own/clear.webp", 26, "\xff\xff\xff\xff", 4),
                    "WebP: it is damaged");
    assert_contains(refusal_of_edit("own/RGB.png", 0, "??", 2),
                    "is not a PNG, JPEG, GIF, WebP, HEIC");
    assert_contains(art_refusal((ClipSpec){.paths = LIST(scratch_write("empty.png", ""))}),
                    "is empty");
    assert_contains(art_refusal((ClipSpec){.paths = LIST(scratch_path("own"))}), "a folder");
}

/* Decoding these would fail in another way, so the message shows that it was not tried. */
static void limits_are_judged_from_the_header(G_GNUC_UNUSED void **state)
{
    assert_contains(refusal_of_edit("own/RGB.png", 16, "\0\0\x40\x01", 4),
                    "16385×40 pixels, and the limit is 16384");
    assert_contains(refusal_of_edit("own/RGB.png", 16, "\0\0\x40\0\0\0\x40\0", 8),
                    "1024 MB by itself, and the limit is 256 MB");
    assert_contains(refusal_of_edit("own/moving-0.gif", 6, "\0\x30\0\x30", 4), "576 MB by itself");
}

static void frames_can_be_painted_in_any_order(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(glob_t) found = find(scratch_path("own"), "moving*");
    g_autoptr(ArtPainter) painter = art_painter_new((ArtScale){1, 1, true});
    for (char **name = found.gl_pathv; *name; name++) {
        g_autoptr(Clip) clip = art_open((ClipSpec){.paths = LIST(*name)});
        for (int i = 0; i < 20; i++) {
            const int frame = g_rand_int_range(random, 0, clip->frame_count);
            g_autoptr(Picture) fresh = art_paint(clip, frame, 1);
            g_autoptr(Picture) again = clip_paint(clip, frame, painter, NULL);
            assert_int_equal(art_difference(fresh->pixels, again->pixels, 24 * 16), 0);
        }
    }
}

static void a_small_jpeg_does_not_blur_a_large_one(G_GNUC_UNUSED void **state)
{
    g_autoptr(ArtLoader) loader = art_loader_new(ART_BUDGET);
    g_autoptr(ArtPainter) painter = art_painter_new((ArtScale){1, 1, true});
    const char *const *paths = LIST(scratch_path("own/RGB.jpg"));
    g_autoptr(Clip) small = clip_open(loader, &(ClipSpec){.paths = paths, .size = {9, 5}}, NULL);
    g_autoptr(Clip) large = clip_open(loader, &(ClipSpec){.paths = paths}, NULL);
    picture_free(clip_paint(small, 0, painter, NULL));
    g_autoptr(Picture) after = clip_paint(large, 0, painter, NULL);
    g_autoptr(Picture) alone = art_paint(large, 0, 1);
    assert_int_equal(art_difference(after->pixels, alone->pixels, 72 * 40), 0);
}

static void a_saved_png_reads_back_exactly(G_GNUC_UNUSED void **state)
{
    g_autoptr(Clip) clip = art_open((ClipSpec){.paths = LIST(scratch_path("own/RGBA.png"))});
    g_autoptr(Picture) picture = art_paint(clip, 0, 1);
    const char *path = scratch_path("saved.png");
    assert_true(picture_save_png(picture, path, NULL));
    g_autoptr(Clip) saved = art_open((ClipSpec){.paths = LIST(path)});
    g_autoptr(Picture) again = art_paint(saved, 0, 1);
    assert_int_equal(art_difference(picture->pixels, again->pixels, 72 * 40), 0);

    g_autoptr(GError) error = NULL;
    assert_false(picture_save_png(picture, "/dev/full", &error));
    assert_contains(error->message, "/dev/full: No space");
}

/* Frame `n` of a square that crosses a backdrop, and turns from red to blue on the way. */
static Picture *film_frame(const Picture *backdrop, int n)
{
    Picture *frame = picture_copy(backdrop);
    for (int i = 0; i < 36; i++)
        *picture_at(frame, n + i % 6, 20 + i / 6) = n < 30 ? ART_RED : ART_BLUE;
    return frame;
}

static void a_written_gif_plays_as_it_was_given(G_GNUC_UNUSED void **state)
{
    g_autoptr(Clip) still = art_open((ClipSpec){.paths = LIST(scratch_path("own/RGB.png"))});
    g_autoptr(Picture) backdrop = art_paint(still, 0, 1);
    const char *path = scratch_path("film.gif");
    g_autoptr(GifWriter) writer = gif_writer_new(path, (Size){72, 40}, NULL);
    for (int n = 0; n < 90; n++) {
        g_autoptr(Picture) frame = film_frame(backdrop, MIN(n, 59));
        assert_true(gif_writer_add(writer, frame, n * G_USEC_PER_SEC / 30, NULL));
    }
    assert_true(gif_writer_finish(writer, 3 * G_USEC_PER_SEC, NULL));

    compare(LIST(path), 0);
    g_autoptr(Clip) film = art_open((ClipSpec){.paths = LIST(path)});
    assert_int_equal(film->frame_count, 60);
    assert_int_equal(film->frames[59].end_usec, 3 * G_USEC_PER_SEC);
    for (int n = 0; n < 60; n++) {
        g_autoptr(Picture) given = film_frame(backdrop, n);
        g_autoptr(Picture) shown = art_paint(film, n, 1);
        assert_in_range(art_difference(given->pixels, shown->pixels, 72 * 40), 0, 32);
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    assert_in_range(g_mapped_file_get_length(file), 0, 72 * 40 * 4);
}

static void a_fast_gif_drops_frames_and_keeps_time(G_GNUC_UNUSED void **state)
{
    const char *path = scratch_path("fast.gif");
    g_autoptr(GifWriter) writer = gif_writer_new(path, (Size){1, 1}, NULL);
    for (uint32_t n = 0; n < 144; n++) {
        const Picture frame = {1, 1, &(uint32_t){COLOR_BLACK | n * 0x10101}};
        assert_true(gif_writer_add(writer, &frame, n * G_USEC_PER_SEC / 144, NULL));
    }
    assert_true(gif_writer_finish(writer, G_USEC_PER_SEC, NULL));
    g_autoptr(Clip) film = art_open((ClipSpec){.paths = LIST(path)});
    assert_int_equal(film->frame_count, 50);
    assert_int_equal(film->frames[49].end_usec, G_USEC_PER_SEC);
}

static void an_unfinished_gif_leaves_the_old_file(G_GNUC_UNUSED void **state)
{
    const char *path = scratch_write("kept/film.gif", "old");
    gif_writer_free(gif_writer_new(path, (Size){4, 4}, NULL));
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    assert_string_equal(text, "old");
    g_auto(glob_t) found = find(scratch_path("kept"), "*");
    assert_int_equal(found.gl_pathc, 1);
    assert_null(gif_writer_new("/no/such/folder.gif", (Size){4, 4}, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(own_pictures_match_the_reference),
        cmocka_unit_test(sample_pictures_match_the_reference),
        cmocka_unit_test(sample_atlases_match_the_reference),
        cmocka_unit_test(shrinking_matches_the_reference),
        cmocka_unit_test(a_file_cut_short_is_refused),
        cmocka_unit_test(damage_is_refused),
        cmocka_unit_test(limits_are_judged_from_the_header),
        cmocka_unit_test(frames_can_be_painted_in_any_order),
        cmocka_unit_test(a_small_jpeg_does_not_blur_a_large_one),
        cmocka_unit_test(a_saved_png_reads_back_exactly),
        cmocka_unit_test(a_written_gif_plays_as_it_was_given),
        cmocka_unit_test(a_fast_gif_drops_frames_and_keeps_time),
        cmocka_unit_test(an_unfinished_gif_leaves_the_old_file),
    };
    return cmocka_run_group_tests(tests, make_own_pictures, NULL);
}
