/* The wheel template, played to its end. */
#include "take.h"

#define SMALL "--size 800x480 "

static const char *words_at_the_pointer(const Take *take)
{
    for (int i = 0; i < take_count(take, "turning_words"); i++) {
        const TakeObject words = take_object(take, "turning_words", i);
        if (fabs(remainder(words.angle, 360)) < 0.01)
            return words.text;
    }
    return "nothing is at the pointer";
}

static int count_codes(const Take *take)
{
    g_autofree char *text =
        g_strconcat("Show this at the till: ", take_event(take, "prize", NULL, 0).code, NULL);
    return take_count_text(take, text);
}

TEST(it_stops_on_the_prize_that_was_drawn_and_only_a_winner_has_a_code)
{
    static const struct {
        const char *name, *label;
        bool wins;
    } rows[] = {{"hamper", "Gift hamper", true},     {"coffee", "Free coffee", true},
                {"nothing", "Not this time", false}, {"ten-off", "10% off", true},
                {"bag", "Tote bag", true},           {"cookie", "Free cookie", true},
                {"no-luck", "No luck today", false}, {"voucher", "£5 voucher", true}};
    int winners = 0, losers = 0;
    for (int seed = 1; seed <= 20 && (seed <= 4 || !winners || !losers); seed++) {
        const Take *take =
            take_play(take_template("wheel"), SMALL "--seed %d --line 1,0042 --at 7", seed);
        const TakeEvent prize = take_event(take, "prize", NULL, 0);
        size_t row = 0;
        while (row + 1 < G_N_ELEMENTS(rows) && !g_str_equal(rows[row].name, prize.name))
            row++;
        assert_string_equal(words_at_the_pointer(take), rows[row].label);
        assert_int_equal(take_count_text(take, rows[row].label), 2);
        assert_int_equal(count_codes(take), rows[row].wins);
        winners += rows[row].wins;
        losers += !rows[row].wins;
    }
    assert_true(winners && losers);
}

TEST(the_result_is_kept_back_and_cannot_be_dismissed_while_it_turns)
{
    const Take *take =
        take_play(take_template("wheel"), SMALL "--line 1,0042 --tap 2,900,500 --line 3,77 --at 5");
    assert_string_equal(take_route(take), "waiting spin");
    assert_int_equal(take_event_count(take, "prize", NULL), 1);
    assert_int_equal(take_count_text(take, "Good luck!"), 1);
    assert_int_equal(count_codes(take), 0);
}

#define SAME_RECEIPT_TWICE SMALL "--line 1,0042 --tap 8,900,500 --line 9,0042"

TEST(each_receipt_plays_once)
{
    const Take *take = take_play(take_template("wheel"), SAME_RECEIPT_TWICE " --at 10");
    assert_string_equal(take_route(take), "waiting spin waiting");
    assert_int_equal(take_count_text(take, "That receipt has\nhad its turn"), 1);
    take = take_play(take_template("wheel"), SAME_RECEIPT_TWICE " --line 10,0043 --at 36");
    assert_string_equal(take_route(take), "waiting spin waiting spin waiting");
    assert_int_equal(take_event_count(take, "prize", NULL), 2);
}

TEST(it_is_the_same_at_any_frame_rate)
{
    take_assert_same_at_any_rate(take_template("wheel"), SMALL "--line 1,0042 --at 4");
    take_assert_same_at_any_rate(take_template("wheel"),
                                 SAME_RECEIPT_TWICE " --line 10,0043 --at 36");
}

TEST(a_row_that_neither_wins_nor_loses_is_refused_here_and_on_the_scratch_card)
{
    static const char *const templates[] = {"wheel", "scratch"};
    for (size_t i = 0; i < G_N_ELEMENTS(templates); i++) {
        g_autofree char *csv = g_build_filename(templates[i], "prizes.csv", NULL);
        g_autofree char *show = g_build_filename(templates[i], "diorama.conf", NULL);
        assert_int_equal(RUN_DIORAMA("new", templates[i], scratch_path(templates[i])).status, 0);
        scratch_write(csv, "Name,Label,Colour,Picture,Wins,Stock,Per "
                           "day\nnone,Sorry,red,art/confetti.svg,non,,\n");
        assert_contains(RUN_DIORAMA("check", scratch_path(show)).err,
                        "prizes.csv:2: the show reads \"wins\" as a number");
    }
}

TEST(a_limited_prize_has_a_code_though_its_wins_cell_was_left_empty)
{
    static const char *const templates[] = {"wheel", "scratch"}, *const limits[] = {"5,", ",5"};
    for (size_t i = 0; i < G_N_ELEMENTS(templates); i++) {
        const char *folder = scratch_path(limits[i]);
        g_autofree char *csv = g_build_filename(limits[i], "prizes.csv", NULL);
        g_autofree char *show = g_build_filename(folder, "diorama.conf", NULL);
        g_autofree char *rows = g_strdup_printf("Name,Label,Colour,Picture,Wins,Weight,Stock,Per "
                                                "day\ntea,Tea,red,,,1,%s\nnone,No,red,,,0,,\n",
                                                limits[i]);
        assert_int_equal(RUN_DIORAMA("new", templates[i], folder).status, 0);
        scratch_write(csv, rows);
        assert_int_equal(count_codes(take_play(show, SMALL "--line 1,7 --tap 1,9,9 --at 7")), 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_stops_on_the_prize_that_was_drawn_and_only_a_winner_has_a_code),
        cmocka_unit_test(the_result_is_kept_back_and_cannot_be_dismissed_while_it_turns),
        cmocka_unit_test(each_receipt_plays_once),
        cmocka_unit_test(it_is_the_same_at_any_frame_rate),
        cmocka_unit_test(a_row_that_neither_wins_nor_loses_is_refused_here_and_on_the_scratch_card),
        cmocka_unit_test(a_limited_prize_has_a_code_though_its_wins_cell_was_left_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
