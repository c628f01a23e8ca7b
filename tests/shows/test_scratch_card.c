/* The scratch template, played to its end. */
#include "take.h"

#define FIRST_STROKE "--size 800x480 --drag 1,400,470,1520,470,0.5"
#define THREE_STROKES FIRST_STROKE " --drag 2,1520,600,400,600,0.1 --drag 3,400,730,1520,730,0.5"

static int count_codes(const Take *take)
{
    g_autofree char *text =
        g_strconcat("Show this at the till: ", take_event(take, "prize", NULL, 0).code, NULL);
    return take_count_text(take, text);
}

TEST(the_first_touch_draws_once_and_goes_on_to_scratch)
{
    const char *show = take_template("scratch");
    const Take *whole = take_film(show, "--size 800x480 --tap 1,960,100 --at 1.9");
    const Take *take = take_film(show, FIRST_STROKE " --at 1.9");
    assert_int_equal(take_event_count(take, "prize", NULL), 1);
    assert_int_equal(take_counter(take, "revealed"), 0);
    const Rect stroke = take_find_change(whole, take);
    assert_in_range(stroke.width, 490, 505);
    assert_in_range(stroke.height, 52, 56);
}

TEST(half_the_foil_gone_shows_the_prize_and_only_a_winner_has_a_code)
{
    const char *show = take_template("scratch");
    int winners = 0, losers = 0;
    for (int seed = 1; seed <= 20 && !(winners && losers); seed++) {
        const Take *take = take_play(show, "--seed %d " THREE_STROKES " --at 5", seed);
        const TakeEvent prize = take_event(take, "prize", NULL, 0);
        const bool wins = !g_str_equal(prize.name, "nothing");
        assert_int_equal(take_counter(take, "revealed"), 1);
        assert_int_equal(count_codes(take), wins);
        assert_int_equal(take_count_text(take, "Better luck next time"), !wins);
        take = take_play(show, "--seed %d " THREE_STROKES " --tap 5,960,100 --tap 6,960,600 --at 7",
                         seed);
        assert_int_equal(take_event_count(take, "prize", NULL), 2);
        assert_int_equal(take_counter(take, "revealed"), 0);
        assert_int_equal(take_count_text(take, "Done"), 0);
        winners += wins;
        losers += !wins;
    }
    assert_true(winners && losers);
}

TEST(it_waits_for_the_next_visitor_when_done_or_left)
{
    const char *show = take_template("scratch");
    assert_string_equal(take_route(take_play(show, THREE_STROKES " --tap 5,960,100 --at 6")),
                        "waiting card waiting");
    assert_int_equal(take_counter(take_play(show, FIRST_STROKE " --at 10"), "revealed"), 1);
    assert_string_equal(take_route(take_play(show, FIRST_STROKE " --at 31")),
                        "waiting card waiting");
}

TEST(it_is_the_same_at_any_frame_rate)
{
    take_assert_same_at_any_rate(take_template("scratch"), THREE_STROKES " --at 5");
    take_assert_same_at_any_rate(take_template("scratch"), THREE_STROKES " --at 25");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_touch_draws_once_and_goes_on_to_scratch),
        cmocka_unit_test(half_the_foil_gone_shows_the_prize_and_only_a_winner_has_a_code),
        cmocka_unit_test(it_waits_for_the_next_visitor_when_done_or_left),
        cmocka_unit_test(it_is_the_same_at_any_frame_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
