/* The poll: votes, the pause between them, and what a restart or a new spreadsheet leaves. */
#include "take.h"

#define DINOSAURS "900,350"
#define SPACE "900,470"
#define THREE_VOTES "--tap 0.5," DINOSAURS " --tap 3," SPACE " --tap 5.5," SPACE " "
#define SPACE_COLOR 0x8f8cff

static const char *dump(const char *show, const char *till, const char *option, const char *value)
{
    return RUN_DIORAMA("render", show, "--state", till, "--size", "160x90", "--at", "1", "--dump",
                       "-", option, value)
        .out;
}

TEST(a_touch_is_one_vote_and_the_bar_grows)
{
    const char *const show = take_template("poll");
    const Take *take = take_film(show, THREE_VOTES "--tap 5.8," DINOSAURS " --tap 6," SPACE
                                                   " --at 8 --size 960x540");
    assert_int_equal(take_event_count(take, "emit", "vote"), 3);
    assert_int_equal(take_pixel(take, (730 + 520) / 2, 235), SPACE_COLOR);
    assert_int_not_equal(take_pixel(take, (730 + 545) / 2, 235), SPACE_COLOR);
    take_assert_same_at_any_rate(show, THREE_VOTES "--at 6 --size 160x90");
}

TEST(votes_outlast_a_restart_and_follow_their_answers)
{
    const char *const folder = scratch_path("mine"), *const till = scratch_path("till");
    assert_int_equal(run_program((const char *[]){"cp", "-r", "--no-preserve=mode",
                                                  source_path("conf/poll"), folder, NULL})
                         .status,
                     0);
    const char *const show = scratch_path("mine/diorama.conf");
    take_play(show, THREE_VOTES "--at 6 --size 160x90 --state '%s'", till);

    scratch_write("mine/answers.csv", "Answer;Colour\r\nOuter space;red\r\nVikings;gold\r\n");
    const char *const again = dump(show, till, "--seed", "1");
    assert_contains(again, "\"row\": 1, \"votes\": 2");
    assert_contains(again, "\"row\": 2, \"votes\": 0");
    assert_contains(again, "2 votes so far");
    dump(show, till, "--send", "0.5,state bars cleared");
    assert_contains(dump(show, till, "--seed", "1"), "0 votes so far");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_touch_is_one_vote_and_the_bar_grows),
        cmocka_unit_test(votes_outlast_a_restart_and_follow_their_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
