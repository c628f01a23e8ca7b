/* The templates play as their comments say. */
#include "take.h"

/* The lowest of an actor's objects that is above `limit`. */
static TakeObject lowest(const Take *take, const char *actor, double limit)
{
    TakeObject best = {.y = -INFINITY};
    for (int i = 0; i < take_count(take, actor); i++) {
        const TakeObject object = take_object(take, actor, i);
        if (object.y < limit && object.y > best.y)
            best = object;
    }
    assert_true(best.id > 0);
    return best;
}

static void touching_a_walker_raises_a_heart(void **state G_GNUC_UNUSED)
{
    const char *show = take_template("crowd");
    const TakeObject walker = lowest(take_play(show, "--at 1"), "shopper", 1081);
    const Take *touched = take_play(show, "--tap 1,%.0f,%.0f --at 1.5", walker.x, walker.y - 90);
    assert_int_equal(take_count(touched, "heart"), 1);
    assert_true(take_object(touched, "heart", 0).y < walker.y - 150);
    assert_int_equal(take_count(take_play(show, "--tap 1,960,300 --at 1.5"), "heart"), 0);
}

/* How many of the crowd are between the two flower beds. None may be in one. */
static int count_in_the_middle(const Take *take)
{
    static const char *const people[] = {"shopper", "gentleman", "grandma", "listener",
                                         "reader",  "courier",   "child",   "schoolboy"};
    int count = 0;
    for (size_t kind = 0; kind < G_N_ELEMENTS(people); kind++) {
        for (int i = 0; i < take_count(take, people[kind]); i++) {
            const TakeObject walker = take_object(take, people[kind], i);
            assert_false(fabs(fabs(walker.x - 960) - 460) < 115 && fabs(walker.y - 950) < 46);
            count += fabs(walker.x - 960) < 400;
        }
    }
    return count;
}

TEST(the_crowd_comes_round_the_flower_beds_to_a_finger_and_strolls_on)
{
    const char *show = take_template("crowd");
    assert_true(count_in_the_middle(take_play(show, "--at 1")) < 15);
    assert_true(count_in_the_middle(take_play(show, "--drag 1,960,500,960,500,14 --at 14")) > 16);
    assert_true(count_in_the_middle(take_play(show, "--drag 1,960,500,960,500,14 --at 45")) < 15);
    take_assert_same_at_any_rate(show, "--drag 1,400,500,1500,500,8 --at 12");
}

static void the_buttons_command_the_middle_ball(void **state G_GNUC_UNUSED)
{
    static const char *const states[] = {"stop", "jump", "burst", "dead"};
    for (int i = 0; i < 4; i++) {
        const Take *take = take_play(take_template("ball"),
                                     "--tap 0.5,405,990 --tap 1,%d,990 --at 1.5", 445 + 370 * i);
        assert_string_equal(take_object(take, "ball", 0).state, "jump");
        assert_string_equal(take_object(take, "ball", 1).state, states[i]);
    }
}

static void a_popped_ball_gets_up_when_nobody_is_there(void **state G_GNUC_UNUSED)
{
    const char *show = take_template("ball");
    assert_string_equal(take_object(take_play(show, "--tap 1,500,450 --at 5"), "ball", 0).state,
                        "dead");
    assert_string_equal(take_object(take_play(show, "--tap 1,500,450 --at 22"), "ball", 0).state,
                        "jump");
}

static void a_packet_scores_and_the_round_ends_with_the_score(void **state G_GNUC_UNUSED)
{
    const char *show = take_template("rain");
    const TakeObject packet = lowest(take_play(show, "--at 2"), "packet", 900);
    g_autofree char *tap = g_strdup_printf("--tap 2,%.0f,%.0f", packet.x, packet.y);
    const Take *touched = take_play(show, "%s --at 2.25", tap);
    assert_int_equal(take_counter(touched, "score"), 1);
    assert_int_equal(take_event_count(touched, "emit", "packet"), 1);
    assert_int_equal(take_count(touched, "plus_one"), 1);

    const Take *again = take_play(show, "%s --tap 31,960,870 --tap 32,960,870 --at 33", tap);
    assert_close(take_event(again, "scene", "shower", 1).time, 32, 0.01);
    assert_string_equal(take_route(again), "shower fountain result shower");
    assert_int_equal(take_counter(again, "score"), 0);
    assert_string_equal(take_route(take_play(show, "--at 31")), "shower fountain shower");
}

static void a_touch_steers_the_balloon_for_a_while(void **state G_GNUC_UNUSED)
{
    const char *show = take_template("town");
    assert_string_equal(take_object(take_play(show, "--tap 1,1500,300 --at 2"), "balloon", 0).state,
                        "steer");
    /* The camera holds the balloon still, so its flight shows in the first cloud's place. */
    const TakeObject left = take_object_with_id(take_play(show, "--tap 1,660,540 --at 4"), 1);
    const TakeObject right = take_object_with_id(take_play(show, "--tap 1,1260,540 --at 4"), 1);
    assert_close(left.x - right.x, 600, 1);

    const TakeObject later = take_object(take_play(show, "--tap 1,1500,300 --at 9"), "balloon", 0);
    assert_string_equal(later.state, "roam");
    assert_close(later.x, 960, 1);
    assert_close(later.y, 540, 1);
}

static void the_shooter_scores_ends_and_starts_again(void **state G_GNUC_UNUSED)
{
    const char *show = take_template("shooter");
    const TakeObject player = take_object(take_play(show, "--tap 1,12,90 --at 2"), "player", 0);
    assert_close(player.x, 12, 0.1);
    assert_close(player.y, 90, 0.1);

    const Take *left_alone = take_play(show, "--fps 2 --at 300");
    assert_true(g_str_has_prefix(take_route(left_alone), "battle game_over battle"));
    const double over = take_event(left_alone, "scene", "game_over", 0).time;
    assert_true(take_counter(take_play(show, "--fps 2 --at %.0f", over + 1), "score") > 0);
}

static void every_kind_of_animal_is_there_whatever_the_seed(void **state G_GNUC_UNUSED)
{
    for (int seed = 1; seed <= 4; seed++) {
        const Take *take = take_play(take_template("aquarium"), "--seed %d", seed);
        assert_int_equal(take_count(take, "turtle"), 1);
        assert_int_equal(take_count(take, "pufferfish"), 1);
        assert_int_equal(take_count(take, "clownfish"), 3);
    }
}

static void a_caption_swims_with_its_animal_and_then_goes(void **state G_GNUC_UNUSED)
{
    const char *show = take_template("aquarium");
    const TakeObject fish = take_object(take_play(show, "--at 1"), "clownfish", 2);
    g_autofree char *tap = g_strdup_printf("--tap 1,%.0f,%.0f", fish.x, fish.y);
    const Take *take = take_play(show, "%s --at 2.5", tap);
    const TakeObject moved = take_object_with_id(take, fish.id);
    const TakeObject caption = take_object(take, "about_clownfish", 0);
    assert_true(fabs(moved.x - fish.x) > 20);
    assert_close(caption.x, moved.x, 0.01);
    assert_in_range(moved.y - caption.y, 100, 200);

    const Take *later = take_play(show, "%s --at 5.5", tap);
    assert_int_equal(take_count(later, "about_clownfish"), 0);
}

/* At 8 s, puts the basket under the next `actor` to land. Returns the take as it is caught. */
static const Take *catch_one(const char *actor, const char *popup)
{
    const char *show = take_template("basket");
    const TakeObject falling = lowest(take_play(show, "--at 8"), actor, 600);
    for (int step = 1; step <= 6; step++) {
        const Take *take = take_play(show, "--send '8,set score 50' --tap 8,%.0f,200 --at %.1f",
                                     falling.x, 8 + step * 0.5);
        assert_close(take_object(take, "basket", 0).y, 950, 0.01);
        if (take_count(take, popup) > 0)
            return take;
    }
    fail_msg("the %s was not caught", actor);
    return NULL;
}

static void the_basket_gains_by_fruit_and_loses_by_chestnuts(void **state G_GNUC_UNUSED)
{
    assert_true(take_counter(catch_one("apple", "plus_one"), "score") > 50);
    assert_true(take_counter(catch_one("chestnut", "minus_three"), "score") < 50);
    assert_string_equal(take_route(take_play(take_template("basket"), "--at 37")),
                        "harvest result harvest");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(touching_a_walker_raises_a_heart),
        cmocka_unit_test(the_crowd_comes_round_the_flower_beds_to_a_finger_and_strolls_on),
        cmocka_unit_test(the_buttons_command_the_middle_ball),
        cmocka_unit_test(a_popped_ball_gets_up_when_nobody_is_there),
        cmocka_unit_test(a_packet_scores_and_the_round_ends_with_the_score),
        cmocka_unit_test(a_touch_steers_the_balloon_for_a_while),
        cmocka_unit_test(the_shooter_scores_ends_and_starts_again),
        cmocka_unit_test(every_kind_of_animal_is_there_whatever_the_seed),
        cmocka_unit_test(a_caption_swims_with_its_animal_and_then_goes),
        cmocka_unit_test(the_basket_gains_by_fruit_and_loses_by_chestnuts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
