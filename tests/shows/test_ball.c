/* The ball at its original size: clips and states. */
#include "take.h"

#define STOP "100,170"
#define JUMP "200,170"
#define BURST "300,170"
#define DEAD "400,170"

static const char *show(void)
{
    return source_path("tests/shows/original/ball.conf");
}

static void assert_ball(const Take *take, const char *state, int frame)
{
    const TakeObject ball = take_object(take, "ball", 0);
    assert_string_equal(ball.state, state);
    assert_int_equal(ball.frame, frame);
}

static void starts_jumping_through_four_pictures_at_five_a_second(void **state G_GNUC_UNUSED)
{
    for (int picture = 0; picture < 6; picture++) {
        assert_ball(take_play(show(), "--at %.2f", picture * 0.2 + 0.02), "jump", picture % 4);
        assert_ball(take_play(show(), "--at %.2f", picture * 0.2 + 0.18), "jump", picture % 4);
    }
}

static void bursts_once_at_its_own_speed_and_is_then_dead(void **state G_GNUC_UNUSED)
{
    for (int picture = 0; picture < 8; picture++)
        assert_ball(take_play(show(), "--tap 1," BURST " --at %.2f", 1.22 + picture * 0.25),
                    "burst", picture);
    assert_ball(take_play(show(), "--tap 1," BURST " --at 3.02"), "dead", 0);
    assert_ball(take_play(show(), "--tap 1," BURST " --at 9.5"), "dead", 0);
}

static void a_variant_is_removed_when_it_has_burst(void **state G_GNUC_UNUSED)
{
    assert_int_equal(take_count(take_play(show(), "--scene variant --at 1.98"), "fragile_ball"), 1);
    assert_int_equal(take_count(take_play(show(), "--scene variant --at 2.02"), "fragile_ball"), 0);
}

static void buttons_choose_any_state_and_restart_its_clip(void **state G_GNUC_UNUSED)
{
    assert_ball(take_play(show(), "--tap 0.5," STOP " --at 1.5"), "stop", 0);
    assert_ball(take_play(show(), "--tap 0.5," DEAD " --at 1.5"), "dead", 0);
    assert_ball(take_play(show(), "--tap 0.5," DEAD " --tap 1.1," JUMP " --at 1.4"), "jump", 1);
    assert_ball(take_play(show(), "--tap 0.5," JUMP " --at 0.6"), "jump", 0);
    assert_ball(take_play(show(), "--tap 0.5," BURST " --tap 2," BURST " --at 2.1"), "burst", 0);
}

static void many_balls_each_keep_their_own_place(void **state G_GNUC_UNUSED)
{
    const Take *take = take_play(show(), "--scene many --at 1.3");
    assert_int_equal(take_count(take, "ball"), 6);
    for (int i = 0; i < 6; i++)
        assert_int_equal(take_object(take, "ball", i).frame, (5 - i) % 4);
}

static void is_drawn_within_thirty_pixels(void **state G_GNUC_UNUSED)
{
    const Take *jumping = take_film(show(), "--at 0.5");
    assert_int_equal(take_picture_size(jumping).width, 600);
    assert_int_equal(take_picture_size(jumping).height, 200);

    /* The top of the jump and the widest picture of the burst fill the cell between them. */
    const Rect ball = take_find_change(jumping, take_film(show(), "--tap 1," BURST " --at 1.6"));
    assert_in_range(ball.x, 285, 287);
    assert_in_range(ball.y, 65, 67);
    assert_in_range(ball.x + ball.width, 313, 315);
    assert_in_range(ball.y + ball.height, 93, 95);
}

static void plays_the_same_at_any_rate(void **state G_GNUC_UNUSED)
{
    take_assert_same_at_any_rate(show(), "--tap 1," BURST " --tap 4," JUMP " --at 4.5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starts_jumping_through_four_pictures_at_five_a_second),
        cmocka_unit_test(bursts_once_at_its_own_speed_and_is_then_dead),
        cmocka_unit_test(a_variant_is_removed_when_it_has_burst),
        cmocka_unit_test(buttons_choose_any_state_and_restart_its_clip),
        cmocka_unit_test(many_balls_each_keep_their_own_place),
        cmocka_unit_test(is_drawn_within_thirty_pixels),
        cmocka_unit_test(plays_the_same_at_any_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
