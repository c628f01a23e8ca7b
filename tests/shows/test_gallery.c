/* The gallery template, as a visitor uses it. */
#include "take.h"

#define GALLERY take_template("gallery")
#define OPEN_BOTTLE "--fps 4 --tap 1,400,300"
#define PINCH " --drag 2,450,600,410,600,0.5 --drag 2,550,600,590,600,0.5"

TEST(the_hall_shows_every_object_in_the_chosen_language)
{
    const Take *const english = take_play(GALLERY, "--at 0");
    const Take *const french = take_play(GALLERY, "--fps 4 --tap 0.5,1535,68 --at 1");
    assert_close(take_object_saying(english, "Goblet", 2).x, 1754.5, 0.01);
    assert_close(take_object_saying(english, "Goblet", 2).y, 910, 0.01);
    assert_close(take_object_saying(french, "Théière", 0).y, 310, 0.01);
    assert_int_equal(take_object_saying(french, "Teapot", 0).id, 0);
}

TEST(a_tap_opens_an_object_and_swipes_go_round_them_all)
{
    assert_int_equal(take_count_text(take_play(GALLERY, OPEN_BOTTLE " --at 2"), "Bottle"), 1);
    const Take *const next =
        take_play(GALLERY, OPEN_BOTTLE " --drag 2,800,600,200,600,0.25 --at 3");
    assert_int_equal(take_count_text(next, "3 / 24"), 1);
    const Take *const last =
        take_play(GALLERY, OPEN_BOTTLE " --drag 2,1100,700,1700,700,0.25 "
                                       "--drag 3,1100,700,1700,700,0.25 --at 4");
    assert_int_equal(take_count_text(last, "24 / 24"), 1);
}

TEST(two_fingers_enlarge_the_photo_and_do_not_swipe)
{
    const Take *const take = take_play(GALLERY, OPEN_BOTTLE PINCH " --at 3");
    assert_close(take_object(take, "photo", 0).scale, 1.8, 0.01);
    assert_int_equal(take_counter(take, "current"), 2);
}

TEST(it_is_made_ready_for_the_next_visitor)
{
    const char *const visit = "--tap 0.5,1760,68 --tap 1,400,300" PINCH;
    const Take *const arabic = take_play(GALLERY, "%s --fps 4 --at 62", visit);
    assert_int_equal(take_count_text(arabic, "قارورة"), 1);
    const Take *const reset = take_play(GALLERY, "%s --fps 4 --at 63", visit);
    assert_string_equal(take_route(reset), "hall detail attract");
    assert_string_equal(take_route(take_play(GALLERY, "--fps 4 --tap 200,960,540 --at 201")),
                        "hall attract hall");
    assert_int_equal(take_counter(reset, "language"), 0);
    g_autofree char *options = g_strconcat(visit, " --at 63", NULL);
    take_assert_same_at_any_rate(GALLERY, options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hall_shows_every_object_in_the_chosen_language),
        cmocka_unit_test(a_tap_opens_an_object_and_swipes_go_round_them_all),
        cmocka_unit_test(two_fingers_enlarge_the_photo_and_do_not_swipe),
        cmocka_unit_test(it_is_made_ready_for_the_next_visitor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
