/* The habitat template, played to its end. */
#include "take.h"

/* In the order of animals.csv: the card of each one's home, from the left. */
static const int homes[] = {3, 0, 2, 1, 0, 3, 1, 2};

static int shelf_x(int animal)
{
    return 169 + 226 * animal;
}

static int card_x(int home)
{
    return 264 + 464 * home;
}

/* Two children, who take an animal each in every second. */
static const char *whole_game(void)
{
    g_autoptr(GString) options = g_string_new(NULL);
    for (int i = 0; i < 8; i++)
        g_string_append_printf(options, "--drag %d,%d,900,%d,%d,0.6 ", 1 + i / 2, shelf_x(i),
                               card_x(homes[i]) + (i < 4 ? -100 : 100), i < 4 ? 400 : 580);
    return g_intern_string(options->str);
}

TEST(two_children_take_every_animal_home_and_it_starts_again)
{
    const char *show = take_template("habitat");
    const Take *take = take_play(show, "%s --at 1.3", whole_game());
    assert_close(take_object(take, "animal", 6).x, (shelf_x(0) + card_x(3) - 100) / 2.0, 10);
    assert_close(take_object(take, "animal", 7).x, (shelf_x(1) + card_x(0) - 100) / 2.0, 10);

    take = take_play(show, "%s --at 6", whole_game());
    assert_int_equal(take_counter(take, "found"), 8);
    assert_int_equal(take_count_text(take, "Well done! Everyone is home."), 1);
    for (int i = 0; i < 8; i++)
        assert_close(take_object(take, "animal", i).x, card_x(homes[i]), 101);

    take = take_play(show, "%s --at 12", whole_game());
    assert_string_equal(take_route(take), "play play");
    assert_int_equal(take_counter(take, "found"), 0);
    for (int i = 0; i < 8; i++)
        assert_string_equal(take_object(take, "animal", i).state, "lost");
}

TEST(it_is_the_same_at_any_frame_rate)
{
    for (int end = 5; end <= 12; end += 7) {
        g_autofree char *options = g_strdup_printf("%s --size 800x480 --at %d", whole_game(), end);
        take_assert_same_at_any_rate(take_template("habitat"), options);
    }
}

TEST(an_animal_goes_back_from_the_wrong_home_or_from_none)
{
    const Take *take = take_play(take_template("habitat"),
                                 "--drag 1,%d,900,%d,400,0.5 --drag 1,%d,900,960,60,0.5 --at 2",
                                 shelf_x(0), card_x(0), shelf_x(1));
    assert_int_equal(take_counter(take, "found"), 0);
    for (int i = 0; i < 2; i++) {
        assert_string_equal(take_object(take, "animal", i).state, "lost");
        assert_close(take_object(take, "animal", i).x, shelf_x(i), 0.01);
    }
}

TEST(a_game_that_is_left_half_way_starts_again)
{
    const Take *take = take_play(take_template("habitat"), "--drag 1,%d,900,%d,400,0.5 --at 120",
                                 shelf_x(0), card_x(3));
    assert_string_equal(take_route(take), "play play");
    assert_int_equal(take_counter(take, "found"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_children_take_every_animal_home_and_it_starts_again),
        cmocka_unit_test(it_is_the_same_at_any_frame_rate),
        cmocka_unit_test(an_animal_goes_back_from_the_wrong_home_or_from_none),
        cmocka_unit_test(a_game_that_is_left_half_way_starts_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
