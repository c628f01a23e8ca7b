/* The pixel shooter at its original size: timelines, hits and hit points. */
#include "take.h"

#define GREEN 0x208000
#define HURT 0xa02000
#define SPARK 0xf01400
#define PLAYER_BLUE 0x2060c0
#define SCOUT_PIXELS 6

static const char *with_layers(const char *layers)
{
    return take_extend_original("shooter", "scenes = { battle = { layers = (%s); }; };", layers);
}

/* An enemy, and `shots` bullets that fly up at it 0.25 s apart, `aside` off centre. */
static const char *under_fire(const char *enemy, int shots, double aside)
{
    g_autoptr(GString) layers = g_string_new(NULL);
    g_string_printf(layers, "{ actor = \"%s\"; at = (16.5, 10.5); }", enemy);
    for (int i = 0; i < shots; i++)
        g_string_append_printf(layers, ", { at = (%.2f, 30); cues = ((%.2f, \"spawn shot\")); }",
                               16.5 + aside, 0.1 + i * 0.25);
    return with_layers(layers->str);
}

static double time_of(const char *show, const char *emitted)
{
    return take_event(take_play(show, "--at 5"), "emit", emitted, 0).time;
}

static void assert_square_of_sparks(const Take *take, Rect around, int reach)
{
    const int x = around.x + around.width / 2, y = around.y + around.height / 2;
    for (int row = -1; row <= 1; row++) {
        for (int column = -1; column <= 1; column++) {
            if (row || column)
                assert_int_equal(take_pixel(take, x + column * reach, y + row * reach), SPARK);
        }
    }
}

static void is_enlarged_with_crisp_pixels(void **state G_GNUC_UNUSED)
{
    const char *show = under_fire("scout", 0, 0);
    const Take *small = take_film(show, "--at 0"), *large = take_film(show, "--size 160x320");
    assert_int_equal(take_picture_size(small).width, 32);
    assert_int_equal(take_picture_size(small).height, 64);
    assert_int_equal(take_count_pixels(small, GREEN), SCOUT_PIXELS);
    for (int y = 0; y < 320; y++) {
        for (int x = 0; x < 160; x++)
            assert_int_equal(take_pixel(large, x, y), take_pixel(small, x / 5, y / 5));
    }
}

static void three_kinds_descend_and_fire_at_their_own_pace(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *name, *fired;
        double speed, period;
    } kinds[] = {{"scout", "scout_fired", 6, 1},
                 {"raider", "raider_fired", 4, 1.5},
                 {"cruiser", "cruiser_fired", 2, 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const Take *take = take_play(under_fire(kinds[i].name, 0, 0), "--at 4.25");
        assert_close(take_object(take, kinds[i].name, 0).y, 10.5 + 4.25 * kinds[i].speed, 0.05);
        assert_close(take_event(take, "emit", kinds[i].fired, 1).time, 2 * kinds[i].period, 0.02);
        assert_true(take_count(take, "bolt") > 0);
    }
}

static void the_player_follows_the_finger_and_fires(void **state G_GNUC_UNUSED)
{
    const Take *take = take_play(with_layers("{ actor = \"player\"; at = (16, 58); }"),
                                 "--tap 0.25,6,50 --at 1.25");
    const TakeObject player = take_object(take, "player", 0);
    assert_close(player.x, 6, 0.01);
    assert_close(player.y, 50, 0.01);
    assert_int_equal(take_count(take, "shot"), 2);
    assert_close(take_object(take, "shot", 1).x, 6, 0.01);
    assert_close(take_object(take, "shot", 1).y, 50 - 30 * 0.25, 0.3);
}

static void bullets_hit_within_the_circle(void **state G_GNUC_UNUSED)
{
    static const double offsets[] = {-1.85, -1.75, 0, 1.75, 1.85};
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        const Take *take = take_play(under_fire("scout", 1, offsets[i]), "--at 1");
        const bool inside = fabs(offsets[i]) < 1.8;
        assert_int_equal(take_event_count(take, "emit", "hit"), inside);
        assert_int_equal(take_count(take, "shot"), !inside);
    }
}

static void each_hit_takes_one_hit_point(void **state G_GNUC_UNUSED)
{
    assert_int_equal(
        take_event_count(take_play(under_fire("raider", 2, 0), "--at 3"), "emit", "destroyed"), 0);
    assert_int_equal(
        take_event_count(take_play(under_fire("raider", 3, 0), "--at 3"), "emit", "destroyed"), 1);
}

static void a_hurt_enemy_is_red_for_a_second_and_flies_on(void **state G_GNUC_UNUSED)
{
    const char *show = under_fire("scout", 1, 0);
    const double hit = time_of(show, "hit");
    static const struct {
        double after;
        uint32_t color;
    } looks[] = {{-0.06, GREEN}, {0.02, HURT}, {0.97, HURT}, {1.03, GREEN}};
    for (size_t i = 0; i < G_N_ELEMENTS(looks); i++) {
        const double time = hit + looks[i].after;
        const Take *take = take_film(show, "--at %.3f", time);
        /* A bullet may be covering one of its pixels. */
        assert_in_range(take_count_pixels(take, looks[i].color), SCOUT_PIXELS - 1, SCOUT_PIXELS);
        assert_close(take_object(take, "scout", 0).y, 10.5 + 6 * time, 0.11);
    }
}

static void a_hurt_player_flashes(void **state G_GNUC_UNUSED)
{
    const char *show = with_layers("{ actor = \"player\"; at = (16.5, 50.5); every = (); },"
                                   "{ actor = \"bolt\"; at = (16.5, 40); }");
    const double hit = time_of(show, "player_hit");
    for (int i = 0; i < 4; i++) {
        const Take *take = take_film(show, "--at %.3f", hit + 0.1 + 0.2 * i);
        assert_int_equal(take_pixel(take, 15, 50), i % 2 ? PLAYER_BLUE : 0xffffff);
    }
}

static void a_health_pack_pulses_smoothly(void **state G_GNUC_UNUSED)
{
    const char *show = with_layers("{ actor = \"health\"; }");
    static const double alphas[] = {1, 0.6, 0.2, 0.6, 1, 0.6};
    for (size_t i = 0; i < G_N_ELEMENTS(alphas); i++) {
        const Take *take = take_play(show, "--at %.2f", 0.25 * (double)i);
        assert_close(take_object(take, "health", 0).alpha, alphas[i], 0.01);
    }
}

static void a_destroyed_enemy_stops_and_lets_bullets_by(void **state G_GNUC_UNUSED)
{
    const char *show = under_fire("scout", 4, 0);
    const double destroyed = time_of(show, "destroyed");
    const Take *take = take_play(show, "--at %.3f", destroyed + 0.75);
    const TakeObject wreck = take_object(take, "scout", 0);
    assert_close(wreck.y, 10.5 + 6 * destroyed, 0.11);
    assert_int_equal(take_event_count(take, "emit", "hit"), 2);
    assert_true(take_object(take, "shot", 0).y < wreck.y);
    assert_int_equal(take_event_count(take, "emit", "scout_fired"), 0);
}

static void eight_sparks_step_outward_and_go(void **state G_GNUC_UNUSED)
{
    const char *show = under_fire("scout", 2, 0);
    const double destroyed = time_of(show, "destroyed");
    for (int step = 0; step < 8; step++) {
        const int reach = 1 + step / 2;
        const double after = 0.2 * (reach - 1) + (step % 2 ? 0.17 : 0.02);
        const Take *take = take_film(show, "--at %.3f", destroyed + after);
        assert_int_equal(take_count_pixels(take, SPARK), 8);
        assert_square_of_sparks(take, take_find_color(take, SPARK), reach);
    }
    const Take *after = take_film(show, "--at %.3f", destroyed + 0.82);
    assert_int_equal(take_count(after, "scout"), 0);
    assert_int_equal(take_count_pixels(after, SPARK), 0);
}

static void the_second_blast_is_wider_and_the_third_blooms_twice(void **state G_GNUC_UNUSED)
{
    const char *second = under_fire("raider", 3, 0), *third = under_fire("cruiser", 4, 0);
    const Take *wide = take_film(second, "--at %.3f", time_of(second, "destroyed") + 0.7);
    assert_square_of_sparks(wide, take_find_color(wide, SPARK), 6);

    const Take *twice = take_film(third, "--at %.3f", time_of(third, "destroyed") + 0.7);
    assert_int_equal(take_count_pixels(twice, SPARK), 16);
    assert_square_of_sparks(twice, take_find_color(twice, SPARK), 4);
    assert_square_of_sparks(twice, take_find_color(twice, SPARK), 2);
}

static void slow_frames_skip_no_cue_or_ending(void **state G_GNUC_UNUSED)
{
    const char *show = under_fire("cruiser", 4, 0);
    const Take *slow = take_play(show, "--fps 1 --at 4");
    assert_int_equal(take_event_count(slow, "emit", "hit"), 4);
    assert_close(take_event(slow, "emit", "gone", 0).time, time_of(show, "destroyed") + 0.8, 0.011);
    assert_int_equal(take_count(take_play(show, "--fps 1 --at 2"), "second_bloom"), 1);
}

static void plays_the_same_at_any_rate(void **state G_GNUC_UNUSED)
{
    take_assert_same_at_any_rate(source_path("tests/shows/original/shooter.conf"),
                                 "--tap 3,8,50 --tap 9,24,60 --at 20");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_enlarged_with_crisp_pixels),
        cmocka_unit_test(three_kinds_descend_and_fire_at_their_own_pace),
        cmocka_unit_test(the_player_follows_the_finger_and_fires),
        cmocka_unit_test(bullets_hit_within_the_circle),
        cmocka_unit_test(each_hit_takes_one_hit_point),
        cmocka_unit_test(a_hurt_enemy_is_red_for_a_second_and_flies_on),
        cmocka_unit_test(a_hurt_player_flashes),
        cmocka_unit_test(a_health_pack_pulses_smoothly),
        cmocka_unit_test(a_destroyed_enemy_stops_and_lets_bullets_by),
        cmocka_unit_test(eight_sparks_step_outward_and_go),
        cmocka_unit_test(the_second_blast_is_wider_and_the_third_blooms_twice),
        cmocka_unit_test(slow_frames_skip_no_cue_or_ending),
        cmocka_unit_test(plays_the_same_at_any_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
