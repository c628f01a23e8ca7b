/* Art is baked as it is needed, within a budget, and none of that shows in the picture. */
#include "../art/art_support.h"
#include "base/clock.h"
#include "player/player.h"

#define MEGABYTES(count) ((size_t)(count) << 20)
#define STAGE(megabytes) "stage = { size = (320, 180); art_megabytes = " #megabytes "; };"
#define FILM                                                                                       \
    "scenes = { a = { layers = ({ sprite = { file = 'film.png'; cell = (32, 17); fps = 10; size "  \
    "= (320, 180); }; }); }; };"

static BakedShow *bake(const char *text, Size size)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(Show) show = show_load_text(scratch_path("show.conf"), quoted, problems);
    if (!show)
        fail_msg("%s", (const char *)problems->pdata[0]);
    return baked_show_new(show, (Panel){size, ROTATION_0}, problems);
}

static Player *play(const char *text, Size size, bool rehearsal)
{
    return player_new(bake(text, size), &(PlayerOptions){.rehearsal = rehearsal, .threads = 1}, 0,
                      NULL);
}

static Picture *frame_at(Player *player, int64_t time_usec)
{
    player_prepare(player, time_usec);
    return player_capture(player);
}

static Picture *save_noise(const char *name, Size size, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Picture *const picture = picture_new(size.width, size.height);
    for (int i = 0; i < size.width * size.height; i++)
        picture->pixels[i] = g_rand_int(random) | COLOR_BLACK;
    assert_true(picture_save_png(picture, scratch_path(name), NULL));
    return picture;
}

static char *pages(const char *stage, int count, const char *keys)
{
    picture_free(save_noise("page.png", (Size){8, 8}, 1));
    GString *const text = g_string_new(stage);
    g_string_append(text, "scenes = {");
    for (int i = 0; i < count; i++)
        g_string_append_printf(
            text,
            "s%d = { %s layers = ({ sprite = { file = 'page.png'; size = (%d, 1000); }; }); };", i,
            keys, 1000 + i);
    return g_string_free(g_string_append(text, "};"), false);
}

TEST(a_streamed_clip_looks_like_one_that_is_held)
{
    /* Cells of another shape than the stage, so that they are stored enlarged. */
    picture_free(save_noise("film.png", (Size){32 * 10, 17 * 10}, 2));
    g_autoptr(Player) held = play(STAGE(256) FILM, (Size){320, 180}, true);
    g_autoptr(GPtrArray) expected = g_ptr_array_new_with_free_func((GDestroyNotify)picture_free);
    for (int i = 0; i < 40; i++)
        g_ptr_array_add(expected, frame_at(held, i * i * 11 * USEC_PER_MSEC));
    assert_true(art_cache_bytes() > MEGABYTES(20));
    g_clear_pointer(&held, player_free);

    g_autoptr(Player) streamed = play(STAGE(1) FILM, (Size){320, 180}, true);
    for (int i = 0; i < 40; i++) {
        g_autoptr(Picture) picture = frame_at(streamed, i * i * 11 * USEC_PER_MSEC);
        assert_memory_equal(picture->pixels, ((Picture *)expected->pdata[i])->pixels,
                            320 * 180 * 4);
        assert_true(art_cache_bytes() < MEGABYTES(14));
    }
}

TEST(pixel_art_is_drawn_exactly_without_being_stored_enlarged)
{
    g_autoptr(Picture) art = save_noise("pixels.png", (Size){320, 180}, 3);
    g_autoptr(Player) player =
        play("stage = { size = (320, 180); smooth = false; }; scenes = { a = "
             "{ layers = ({ sprite = 'pixels.png'; }); }; };",
             (Size){1920, 1080}, true);
    g_autoptr(Picture) picture = frame_at(player, 0);
    assert_true(art_cache_bytes() < MEGABYTES(1));
    for (int y = 0; y < 1080; y++) {
        for (int x = 0; x < 1920; x++) {
            if (*picture_at(picture, x, y) != *picture_at(art, x / 6, y / 6))
                fail_msg("the pixel at %d, %d differs", x, y);
        }
    }
}

TEST(memory_does_not_grow_with_the_scenes)
{
    g_autofree char *text = pages(STAGE(256), 30, "duration = 1;");
    g_autoptr(Player) player = play(text, (Size){320, 180}, true);
    for (int i = 0; i < 30; i++) {
        g_autoptr(Picture) picture = frame_at(player, i * USEC_PER_SEC);
        assert_int_not_equal(*picture_at(picture, 160, 90), COLOR_BLACK);
        assert_in_range(art_cache_bytes(), MEGABYTES(3), MEGABYTES(17));
    }
}

TEST(two_shows_share_what_they_have_in_common)
{
    g_autofree char *text = pages(STAGE(256), 1, "");
    g_autoptr(Player) first = play(text, (Size){320, 180}, true);
    const size_t bytes = art_cache_bytes();
    g_autoptr(Player) second = play(text, (Size){320, 180}, true);
    assert_int_equal(art_cache_bytes(), bytes);
    picture_free(save_noise("page.png", (Size){8, 8}, 4));
    g_autoptr(Player) third = play(text, (Size){320, 180}, true);
    assert_int_equal(art_cache_bytes(), 2 * bytes);
    assert_true(first && second && third);
}

TEST(live_texts_count_against_the_budget)
{
    g_autoptr(Player) player =
        play(STAGE(4) "scenes = { a = { layers = ({ count = 300; area = (0, 0, 320, 180); counters "
                      "= { n = 0; }; "
                      "on_enter = 'set n {random(100000, 999999)}'; "
                      "sprite = { text = '{n}'; font = 'Sans 90'; }; }); }; };",
             (Size){320, 180}, true);
    picture_free(frame_at(player, 0));
    assert_in_range(art_cache_bytes(), MEGABYTES(1), MEGABYTES(4));
    g_autoptr(Problems) problems = problems_new();
    player_list_faults(player, FAULTS_ALL, problems);
    assert_int_equal(problems->len, 1);
    assert_contains(problems->pdata[0], "stage.art_megabytes");
}

TEST(a_scene_is_judged_on_the_screen_that_will_show_it)
{
    g_autofree char *text = pages(STAGE(8), 1, "");
    g_autoptr(Problems) problems = problems_new();
    g_autoptr(BakedShow) small = bake(text, (Size){320, 180});
    assert_true(baked_show_prove(small, problems));
    g_autoptr(BakedShow) large = bake(text, (Size){640, 360});
    assert_false(baked_show_prove(large, problems));
    assert_contains(problems->pdata[0], "16 MB of art at once on a 640×360 screen");
}

static double show_seconds(const Player *player)
{
    json_object *const status = player_status(player);
    const double seconds = json_object_get_double(json_object_object_get(status, "time"));
    json_object_put(status);
    return seconds;
}

TEST(show_time_waits_for_art_and_the_last_frame_stays)
{
    g_autofree char *text = pages(STAGE(256), 2, "");
    g_autoptr(Player) player = play(text, (Size){320, 180}, false);
    picture_free(frame_at(player, 0));
    player_send(player, "scene s1", 100 * USEC_PER_MSEC, NULL);
    for (int64_t now_usec = 100 * USEC_PER_MSEC; !player_prepare(player, now_usec);
         now_usec += USEC_PER_SEC) {
        assert_true(player_next_frame_usec(player) < now_usec + 10 * USEC_PER_MSEC);
        assert_int_equal(player_draw_list(player)->item_count, 1);
        g_usleep(1000);
    }
    assert_float_equal(show_seconds(player), 0.1, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pixel_art_is_drawn_exactly_without_being_stored_enlarged),
        cmocka_unit_test(two_shows_share_what_they_have_in_common),
        cmocka_unit_test(live_texts_count_against_the_budget),
        cmocka_unit_test(a_scene_is_judged_on_the_screen_that_will_show_it),
        cmocka_unit_test(memory_does_not_grow_with_the_scenes),
        cmocka_unit_test(a_streamed_clip_looks_like_one_that_is_held),
        cmocka_unit_test(show_time_waits_for_art_and_the_last_frame_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
