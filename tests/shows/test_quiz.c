/* The quiz template, played by someone who knows its spreadsheet. */
#include "take.h"

#define QUIZ take_template("quiz")
#define QUESTIONS 10

/* The cells of the row whose question is on the screen. `row` gets its place in the file. */
static GStrv find_question(const Take *take, int *row)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(source_path("conf/quiz/questions.csv"), &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", -1);
    for (*row = 1; lines[*row]; ++*row) {
        g_auto(GStrv) cells = g_strsplit(lines[*row], ",", -1);
        if (take_count_text(take, cells[0]))
            return g_steal_pointer(&cells);
    }
    fail_msg("no question is showing");
    abort();
}

TEST(it_asks_each_question_once_and_counts_the_right_answers)
{
    g_autoptr(GString) taps = g_string_new("--tap 1,960,760");
    unsigned asked = 0, right_places = 0;
    bool in_order = true;
    for (int i = 0; i < QUESTIONS; i++) {
        const int second = 2 + 3 * i;
        const Take *const take = take_play(QUIZ, "%s --fps 1 --at %d", taps->str, second);
        int row;
        g_auto(GStrv) cells = find_question(take, &row);
        const TakeObject right = take_object_saying(take, cells[1], 0);
        const TakeObject wrong = take_object_saying(take, cells[2 + i % 3], 0);
        asked |= 1U << (row - 1);
        in_order &= row == i + 1;
        right_places |= 1U << ((right.x > 960) + 2 * (right.y > 740));
        /* Three are answered wrongly, and a change of mind comes too late. */
        const TakeObject first = i < 3 ? wrong : right;
        g_string_append_printf(taps, " --tap %d,%g,%g --tap %d.5,%g,%g", second, first.x, first.y,
                               second, right.x, right.y);
    }
    assert_int_equal(asked, (1U << QUESTIONS) - 1);
    assert_false(in_order);
    assert_true(__builtin_popcount(right_places) > 2);
    assert_int_equal(
        take_count_text(take_play(QUIZ, "%s --fps 2 --at 32", taps->str), "7 out of 10"), 1);
    g_string_append(taps, " --at 40");
    assert_string_equal(take_scene(take_play(QUIZ, "%s --fps 2", taps->str)), "welcome");
    take_assert_same_at_any_rate(QUIZ, taps->str);
}

TEST(a_quiz_that_is_left_goes_back_to_its_start)
{
    assert_string_equal(take_route(take_play(QUIZ, "--tap 1,9,9 --fps 1 --at 120")),
                        "welcome ask welcome");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_asks_each_question_once_and_counts_the_right_answers),
        cmocka_unit_test(a_quiz_that_is_left_goes_back_to_its_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
