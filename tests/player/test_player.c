/* The frame loop: what is on the glass, the clock, reloads and the picture. */
#include "../world/rig.h"

#include <malloc.h>

#include "player/auto_detail.h"
#include "player/player.h"

#define LAYERS(layers)                                                                             \
    "stage = { size = (200, 100); }; scenes = { s = { layers = (" layers "); }; };"
#define MSEC(count) ((count)*USEC_PER_MSEC)
#define UPRIGHT ((Panel){{200, 100}, ROTATION_0})

static BakedShow *produce(const char *text, Panel panel)
{
    g_autoptr(Show) show = rig_load(text);
    g_autoptr(Problems) problems = problems_new();
    BakedShow *const baked = baked_show_new(show, panel, problems);
    assert_non_null(baked);
    return baked;
}

static Player *start(const char *text, Panel panel)
{
    return player_new(produce(text, panel), &(PlayerOptions){.threads = 1}, 0, NULL);
}

/* Draws the frame for `time_usec`, which reaches the glass `delay_usec` later. */
static bool show_frame(Player *player, int64_t time_usec, int64_t delay_usec)
{
    static uint32_t pixels[200 * 100];
    if (!player_prepare(player, time_usec))
        return false;
    player_draw(player, &(Surface){pixels, {200, 100}, 800, PIXEL_FORMAT_XRGB8888, 0}, NULL);
    player_presented(player, time_usec + delay_usec, false);
    return true;
}

static double status_number(const Player *player, const char *pointer)
{
    json_object *const status = player_status(player);
    json_object *value = NULL;
    assert_int_equal(json_pointer_get(status, pointer, &value), 0);
    const double number = json_object_get_double(value);
    json_object_put(status);
    return number;
}

static uint32_t pixel_at(Player *player, int x, int y)
{
    g_autoptr(Picture) picture = player_capture(player);
    return picture->pixels[y * picture->width + x] & 0xffffff;
}

#define RUNNER                                                                                     \
    LAYERS("{ sprite = 'block'; at = (10, 50); motion = { type = 'fall'; velocity = (500, 0); };"  \
           "  on_tap = 'add hits 1'; }")

TEST(a_tap_meets_the_frame_that_was_on_the_glass_when_it_landed)
{
    g_autoptr(Player) player = start(RUNNER, UPRIGHT);
    for (int frame = 0; frame < 3; frame++)
        assert_true(show_frame(player, MSEC(100 * frame), MSEC(50)));

    /* At 240 ms the runner is at 130, the frame on its way has 110, and the glass has 60. */
    player_tap(player, (Point){130, 50}, MSEC(240));
    player_tap(player, (Point){110, 50}, MSEC(240));
    assert_near(status_number(player, "/counters/hits"), 0);
    player_tap(player, (Point){60, 50}, MSEC(240));
    assert_near(status_number(player, "/counters/hits"), 1);
    player_tap(player, (Point){110, 50}, MSEC(250));
    assert_near(status_number(player, "/counters/hits"), 2);
}

TEST(a_second_finger_on_one_frame_takes_the_next_packet)
{
    g_autoptr(Player) player = start(LAYERS("{ sprite = 'block'; count = 2; area = (0, 0, 20, 20);"
                                            "on_tap = ('add hits 1', 'remove'); }"),
                                     UPRIGHT);
    show_frame(player, 0, 0);
    for (int finger = 0; finger < 3; finger++)
        player_tap(player, (Point){10, 10}, MSEC(1));
    assert_near(status_number(player, "/counters/hits"), 2);
}

TEST(picture_and_touch_turn_and_scale_together)
{
    for (Rotation rotation = ROTATION_0; rotation <= ROTATION_270; rotation++) {
        const Panel panel = {size_turn((Size){400, 300}, rotation), rotation};
        g_autoptr(Player) player =
            start(LAYERS("{ sprite = 'block'; at = (30, 20); on_tap = 'add hits 1'; }"), panel);
        player_skim(player, 0);
        g_autoptr(Picture) picture = player_capture(player);
        int white = 0;
        for (int y = 0; y < picture->height; y += 5) {
            for (int x = 0; x < picture->width; x += 5) {
                const Point at = {((float)x + 0.5F) / (float)picture->width,
                                  ((float)y + 0.5F) / (float)picture->height};
                white += picture->pixels[y * picture->width + x] == COLOR_WHITE;
                player_touch(player, &(Touch){.phase = TOUCH_DOWN, .at = at});
                assert_near(status_number(player, "/counters/hits"), white);
            }
        }
        assert_int_equal(white, 8 * 8);
    }
}

TEST(each_fit_frames_the_stage)
{
    StageSettings stage = {.size = {200, 100}, .fit = FIT_CONTAIN};
    assert_memory_equal(((Rect[]){framing_new(&stage, (Size){400, 400}).stage}),
                        ((Rect[]){{0, 100, 400, 200}}), sizeof(Rect));
    stage.fit = FIT_COVER;
    assert_memory_equal(((Rect[]){framing_new(&stage, (Size){400, 400}).stage}),
                        ((Rect[]){{-200, 0, 800, 400}}), sizeof(Rect));
    stage.fit = FIT_STRETCH;
    assert_near(framing_new(&stage, (Size){400, 400}).scale.y, 4);
}

TEST(a_stall_costs_a_quarter_second_of_catching_up_but_sleep_is_no_stall)
{
    g_autoptr(Player) moving = start(RUNNER, UPRIGHT);
    show_frame(moving, 0, 0);
    show_frame(moving, MSEC(10000), 0);
    assert_near(status_number(moving, "/time"), 0.25);
    show_frame(moving, MSEC(10100), 0);
    assert_near(status_number(moving, "/time"), 0.35);

    g_autoptr(Player) still =
        start(LAYERS("{ sprite = 'block'; cues = ((9, 'remove')); }"), UPRIGHT);
    assert_true(show_frame(still, 0, 0));
    assert_false(show_frame(still, MSEC(5000), 0));
    assert_int_equal(player_next_frame_usec(still), MSEC(9000));
    assert_true(show_frame(still, MSEC(9000), 0));
    assert_false(show_frame(still, MSEC(9100), 0));
    assert_int_equal(player_next_frame_usec(still), USEC_NEVER);
}

TEST(scenes_cross_fade)
{
    g_autoptr(Player) player = start("stage = { size = (200, 100); }; scenes = {"
                                     "a = { duration = 1; layers = ({ sprite = 'packet'; }); };"
                                     "b = { transition = 1; background = '#0000ff'; }; };",
                                     UPRIGHT);
    for (int msec = 0; msec <= 1500; msec += 100)
        player_skim(player, MSEC(msec));
    const uint32_t halfway = pixel_at(player, 100, 50);
    assert_in_range(halfway >> 16, 126, 129);
    assert_in_range(halfway & 0xffff, 126, 129);
    player_skim(player, MSEC(1750));
    player_skim(player, MSEC(2000));
    assert_int_equal(pixel_at(player, 100, 50), 0x0000ff);
}

TEST(pixel_art_stands_on_whole_stage_pixels)
{
    g_autoptr(Player) player =
        start("stage = { size = (20, 10); smooth = false; };"
              "scenes = { s = { layers = ({ sprite = 'dot'; at = (3.7, 2.2); }); }; };",
              UPRIGHT);
    player_skim(player, 0);
    assert_int_equal(pixel_at(player, 30, 20), 0xffffff);
    assert_int_equal(pixel_at(player, 39, 29), 0xffffff);
    assert_int_equal(pixel_at(player, 40, 29), 0);
    assert_int_equal(pixel_at(player, 39, 30), 0);
}

TEST(live_text_is_redrawn_only_when_it_changes)
{
    g_autoptr(Player) player = start(
        "counters = { n = 1; other = 0; };" LAYERS("{ sprite = { text = '{n}'; }; }"), UPRIGHT);
    assert_true(show_frame(player, 0, 0));
    assert_true(player_send(player, "add other 1", MSEC(10), NULL));
    assert_false(show_frame(player, MSEC(10), 0));
    assert_true(player_send(player, "add n 1", MSEC(20), NULL));
    assert_true(show_frame(player, MSEC(20), 0));
}

TEST(a_text_with_a_size_keeps_to_its_box)
{
    g_autoptr(Player) player =
        start(LAYERS("{ sprite = { text = 'Far too many words for so small a box'; "
                     "font = 'Sans Bold 30'; size = (80, 20); }; on_tap = 'add hits 1'; }"),
              UPRIGHT);
    player_skim(player, 0);
    g_autoptr(Picture) picture = player_capture(player);
    int inked = 0;
    for (int y = 0; y < picture->height; y++) {
        for (int x = 0; x < picture->width; x++) {
            const bool has_ink = *picture_at(picture, x, y) != COLOR_BLACK;
            assert_true(!has_ink || (x >= 60 && x < 140 && y >= 40 && y < 60));
            inked += has_ink;
        }
    }
    assert_true(inked > 20);
    player_tap(player, (Point){61, 41}, 0);
    player_tap(player, (Point){59, 41}, 0);
    assert_near(status_number(player, "/counters/hits"), 1);
}

TEST(a_reload_keeps_counters_and_the_scene_and_a_new_panel_keeps_everything)
{
    g_autoptr(Player) player =
        start("counters = { n = 0; }; scenes = { a = { }; b = { }; };", UPRIGHT);
    assert_true(player_send(player, "set n 7", 0, NULL));
    player_skip_scene(player, -1, 0);
    baked_show_free(player_adopt(
        player,
        produce("counters = { m = 1; n = 0; }; scenes = { c = { };"
                "b = { layers = ({ type = 'crowd'; sprite = 'walker'; interval = 0.1; }); }; };",
                UPRIGHT),
        0));
    assert_string_equal(player_scene(player)->name, "b");
    assert_near(status_number(player, "/counters/n"), 7);

    player_skim(player, MSEC(200));
    g_autoptr(Problems) problems = problems_new();
    BakedShow *const turned = baked_show_new(baked_show_show(player_baked_show(player)),
                                             (Panel){{90, 160}, ROTATION_90}, problems);
    baked_show_free(player_adopt(player, turned, MSEC(200)));
    g_autoptr(Picture) picture = player_capture(player);
    assert_int_equal(picture->width, 90);
    assert_int_equal(player_object_count(player), 3);
}

TEST(a_timed_scene_is_a_round_only_once_someone_plays_it)
{
    g_autoptr(Player) player = start("scenes = { a = { duration = 30; }; };", UPRIGHT);
    player_skim(player, 0);
    assert_int_equal(player_engagement(player), PLAYER_FREE);
    player_tap(player, (Point){1, 1}, 0);
    assert_int_equal(player_engagement(player), PLAYER_IN_ROUND);
}

TEST(detail_is_shed_when_frames_are_late_and_does_not_flap)
{
    AutoDetail auto_detail = {0};
    int64_t frame = 0;
    for (; frame < 6000; frame++)
        assert_false(auto_detail_note_frame(&auto_detail, MSEC(frame * 16), frame % 20 == 0));

    /* A board on which every frame with the detail is late, for a whole day. */
    int returns = 0;
    for (bool shed = false; frame < 86400 * 60; frame++) {
        const bool was_shed = shed;
        shed = auto_detail_note_frame(&auto_detail, MSEC(frame * 16), !shed);
        returns += was_shed && !shed;
    }
    assert_in_range(returns, 1, 4);
}

TEST(a_long_game_allocates_nothing_more)
{
    g_autoptr(Player) player = start(
        "actors = { plus = { sprite = 'dot'; duration = 0.5; on_end = 'remove'; }; "
        "};" LAYERS(
            "{ type = 'rain'; sprite = 'block'; rate = 30; on_tap = ('spawn plus', 'remove'); }"),
        UPRIGHT);
    size_t bytes_in_use = 0;
    for (int frame = 0; frame < 20000; frame++) {
        player_skim(player, MSEC(frame * 16));
        player_tap(player, (Point){(float)(frame % 200), 50}, MSEC(frame * 16));
        if (frame == 100)
            bytes_in_use = mallinfo2().uordblks;
    }
    assert_true(mallinfo2().uordblks <= bytes_in_use);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        /* First, before any text sets Pango's own threads allocating. */
        cmocka_unit_test(a_long_game_allocates_nothing_more),
        cmocka_unit_test(a_tap_meets_the_frame_that_was_on_the_glass_when_it_landed),
        cmocka_unit_test(a_second_finger_on_one_frame_takes_the_next_packet),
        cmocka_unit_test(picture_and_touch_turn_and_scale_together),
        cmocka_unit_test(each_fit_frames_the_stage),
        cmocka_unit_test(a_stall_costs_a_quarter_second_of_catching_up_but_sleep_is_no_stall),
        cmocka_unit_test(scenes_cross_fade),
        cmocka_unit_test(pixel_art_stands_on_whole_stage_pixels),
        cmocka_unit_test(live_text_is_redrawn_only_when_it_changes),
        cmocka_unit_test(a_text_with_a_size_keeps_to_its_box),
        cmocka_unit_test(a_reload_keeps_counters_and_the_scene_and_a_new_panel_keeps_everything),
        cmocka_unit_test(a_timed_scene_is_a_round_only_once_someone_plays_it),
        cmocka_unit_test(detail_is_shed_when_frames_are_late_and_does_not_flap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
