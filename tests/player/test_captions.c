/* However a live text is kept and reused, it looks as if all of it had been painted afresh. */
#include "../art/art_support.h"
#include "base/clock.h"
#include "player/player.h"

#define PICK(random, list) (list)[g_rand_int_range(random, 0, G_N_ELEMENTS(list))]

static const char *const fonts[] = {"Sans 30",
                                    "Serif Bold Italic 44",
                                    "Monospace 17",
                                    "Noto Sans 52",
                                    "Noto Serif Italic 36",
                                    "Noto Naskh Arabic 40",
                                    "Noto Serif Display 33",
                                    "League Spartan Italic 47",
                                    "League Spartan Bold 40"};
static const char *const phrases[] = {"#",
                                      "Score #",
                                      "#:#",
                                      "AV#, 7.#% ",
                                      "# 299,00 € ",
                                      "#/# fjord ",
                                      "ניקוד # היום ",
                                      "زار # زائرا ",
                                      "今天有#位访客。",
                                      "#\xef\xb8\x8f\xe2\x83\xa3 🎉 ",
                                      "#\xcc\x81 ",
                                      "คะแนน#วันนี้",
                                      "\n",
                                      "The harbour was dredged by hand, long ago. "};

static TextStyle random_style(GRand *random)
{
    static const Color colors[] = {0xffffffff, 0xff2040c0, 0x80ff8000};
    static const Color extras[] = {COLOR_CLEAR, 0xff000000, 0x9000a040};
    TextStyle style = {.font = PICK(random, fonts),
                       .color = PICK(random, colors),
                       .outline = PICK(random, extras),
                       .background = PICK(random, extras),
                       .align = g_rand_int_range(random, 0, TEXT_ALIGN_START + 1),
                       .valign = g_rand_int_range(random, 0, TEXT_VALIGN_BOTTOM + 1)};
    const int shape = g_rand_int_range(random, 0, 4);
    if (shape == 1)
        style.width = (float)g_rand_int_range(random, 100, 600);
    else if (shape > 1)
        style.box = (Extent){(float)g_rand_int_range(random, 80, 700),
                             (float)g_rand_int_range(random, 30, 200)};
    return style;
}

static char *fill_in(const char *form, GRand *random)
{
    static const int limits[] = {10, 100, 100, 100000};
    GString *const text = g_string_new(NULL);
    for (const int limit = PICK(random, limits); *form; form++) {
        if (*form == '#')
            g_string_append_printf(text, "%d", g_rand_int_range(random, limit / 10, limit));
        else
            g_string_append_c(text, *form);
    }
    return g_string_free(text, false);
}

static bool looks_like(const Caption *caption, bool tiled, Rotation rotation, const Picture *fresh)
{
    if (caption->size.width != fresh->width || caption->size.height != fresh->height)
        return false;
    g_autoptr(Picture) whole = picture_new(fresh->width, fresh->height);
    for (int i = 0; i < (tiled ? caption->columns * caption->rows : 1); i++) {
        const Image *const image = tiled ? caption->tiles[i] : caption->whole;
        const Size size = image_size(image);
        g_autoptr(Picture) part = image_cut(image, (Rect){0, 0, size.width, size.height}, rotation);
        picture_blend(whole, part, i % caption->columns * CAPTION_TILE.width,
                      i / caption->columns * CAPTION_TILE.height);
    }
    return !memcmp(whole->pixels, fresh->pixels, sizeof(uint32_t) * fresh->width * fresh->height);
}

static void try_changes(Captions *captions, const TextStyle *style, Rotation rotation,
                        ArtPainter *painter, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) form = g_string_new(NULL);
    for (int count = g_rand_boolean(random) ? 1 : g_rand_int_range(random, 2, 9); count--;)
        g_string_append(form, PICK(random, phrases));
    Caption *before = NULL;
    for (int change = 0; change < 8; change++) {
        g_autofree char *text = fill_in(form->str, random);
        Caption *const caption = caption_new(captions);
        bool tiled;
        assert_true(caption_prepare(caption, style, text, change != 5, &tiled));
        g_autoptr(Picture) fresh = text_paint(style, text, painter);
        if (!looks_like(caption, tiled, rotation, fresh))
            fail_msg("seed %u: \"%s\" in %s differs", seed, text, style->font);
        caption_free(before);
        before = caption;
        captions_end_frame(captions, false);
    }
    caption_free(before);
}

TEST(a_changed_text_has_the_pixels_of_a_fresh_one)
{
    const int count = g_getenv("DIORAMA_FULL_TESTS") ? 500 : 20;
    for (Rotation rotation = ROTATION_0; rotation <= ROTATION_270; rotation++) {
        const float factor = (float[]){1, 0.6667F, 1.5F, 1}[rotation];
        const ArtScale scale = {factor, factor, true};
        g_autoptr(ArtPainter) painter = art_painter_new(scale);
        g_autoptr(GRand) random = g_rand_new_with_seed(rotation);
        g_autofree TextStyle *styles = g_new(TextStyle, count);
        Captions *const captions = captions_new(scale, rotation, 1 << 20);
        for (int i = 0; i < count; i++) {
            styles[i] = random_style(random);
            try_changes(captions, &styles[i], rotation, painter, rotation * 1000 + i);
        }
        captions_free(captions);
    }
}

TEST(other_digits_need_no_helper_and_only_their_tiles_are_painted)
{
    const TextStyle style = {.font = "Sans 40", .color = 0xffffffff, .box = {700, 300}};
    Captions *const captions = captions_new((ArtScale){1, 1, true}, ROTATION_0, 1 << 20);
    Caption *const first = caption_new(captions), *const second = caption_new(captions);
    bool tiled;
    assert_true(caption_prepare(first, &style, "So far\n120 visitors\nhave come", true, &tiled));
    assert_true(tiled);
    while (captions_are_ready_for(captions, &style, "Something else")) {
        /* It rests only once it has been idle, and after a frame that changed without it. */
        g_usleep(100 * USEC_PER_MSEC);
        Caption *const next = caption_new(captions);
        assert_true(caption_prepare(next, &style, "So far\n345 visitors\nhave come", true, &tiled));
        caption_free(next);
        captions_end_frame(captions, true);
    }
    assert_true(captions_are_ready_for(captions, &style, "So far\n127 visitors\nhave come"));
    assert_true(caption_prepare(second, &style, "So far\n127 visitors\nhave come", true, &tiled));
    int changed = 0;
    for (int i = 0; i < first->columns * first->rows; i++)
        changed += first->tiles[i] != second->tiles[i];
    assert_in_range(changed, 1, 4);
    while (!captions_are_ready_for(captions, &style, "Something else"))
        g_usleep(10 * USEC_PER_MSEC);
    caption_free(first);
    caption_free(second);
    captions_free(captions);
}

static Picture *show_text(const char *value, const char *keys, Rotation rotation)
{
    g_autofree char *text = g_strdup_printf(
        "stage = { size = (640, 360); }; scenes = { a = { background = \"teal\"; every = (1, \"add "
        "n 7\"); layers = ({ "
        "at = (301.5, 170); %s sprite = { text = \"So far %s visitors have come to the harbour\"; "
        "font = \"Sans 60\"; outline = \"navy\"; size = (501, 200); }; }); }; };",
        keys, value);
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load_text(scratch_path("show.conf"), text, problems);
    if (!show)
        fail_msg("%s", (const char *)problems->pdata[0]);
    g_autoptr(Player) player =
        player_new(baked_show_new(show, (Panel){{640, 640}, rotation}, problems),
                   &(PlayerOptions){.rehearsal = true, .threads = 1}, 0, NULL);
    for (int second = 0; second < 4; second++)
        player_prepare(player, second * USEC_PER_SEC + 1);
    return player_capture(player);
}

TEST(on_the_screen_it_is_like_a_text_that_never_changed)
{
    static const char *const keys[] = {"", "animate = { alpha = 0.5; };",
                                       "animate = { scale = 0.8; };"};
    for (Rotation rotation = 0; rotation < G_N_ELEMENTS(keys); rotation++) {
        g_autoptr(Picture) live = show_text("{n}", keys[rotation], rotation);
        g_autoptr(Picture) still = show_text("21", keys[rotation], rotation);
        assert_memory_equal(live->pixels, still->pixels, sizeof(uint32_t) * 640 * 640);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_changed_text_has_the_pixels_of_a_fresh_one),
        cmocka_unit_test(other_digits_need_no_helper_and_only_their_tiles_are_painted),
        cmocka_unit_test(on_the_screen_it_is_like_a_text_that_never_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
